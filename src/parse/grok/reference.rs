//! Finds the `%{PATTERN:field:type}` references in a grok pattern.

/// One reference.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reference<'p> {
    pub pattern: &'p str,
    /// The field, and after a colon its type.
    pub capture: Option<&'p str>,
    /// The length of the whole reference as it is written.
    pub length: usize,
}

pub(super) enum Token<'p> {
    Text(&'p str),
    Reference(Reference<'p>),
}

impl<'p> Reference<'p> {
    /// The reference that `text` starts with. What is not quite one is an ordinary regular expression.
    pub fn at_start_of(text: &'p str) -> Option<Self> {
        let inside = text.strip_prefix("%{")?;
        let inside = &inside[..inside.find(['{', '}'])?];
        let length = "%{".len() + inside.len() + 1;
        // Logstash's inline definition after `=` is allowed, and has no effect.
        let head = inside.split_once('=').filter(|(_, rest)| !rest.is_empty()).map_or(inside, |(head, _)| head);
        let (pattern, capture) = head.split_once(':').map_or((head, None), |(name, rest)| (name, Some(rest)));
        let is_name = !pattern.is_empty() && pattern.bytes().all(|byte| matches!(byte, b'A'..=b'z' | b'0'..=b'9'));
        let is_field = |field: &str| {
            !field.is_empty() && field.chars().all(|part| part.is_alphanumeric() || "@[]_:.-".contains(part))
        };
        (text[..length].ends_with('}') && is_name && capture.is_none_or(is_field)).then_some(Self {
            pattern,
            capture,
            length,
        })
    }
}

/// The references of a pattern and the text between them.
pub(super) fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        if let Some(reference) = Reference::at_start_of(rest) {
            rest = &rest[reference.length..];
            return Some(Token::Reference(reference));
        }
        let end = rest.match_indices("%{").map(|(start, _)| start).find(|&start| start > 0).unwrap_or(rest.len());
        let text;
        (text, rest) = rest.split_at(end);
        (!text.is_empty()).then_some(Token::Text(text))
    })
}
