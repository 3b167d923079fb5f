//! The texts that every match of a pattern contains, in their order.
//!
//! A pattern that does not fit a line is tried again from each of its characters, which takes many times as long as
//! a match. One pass from the end mostly shows that the line lacks a landmark, as one that was cut short does.

/// Only this much of a text is looked for, which keeps the search linear.
const MOST_BYTES: usize = 8;
/// No UTF-8 has this byte.
const SEPARATOR: u8 = 0xff;

#[derive(Debug, Default)]
pub(super) struct Landmarks(Box<[u8]>);

impl Landmarks {
    pub fn new(texts: &[String]) -> Self {
        let starts =
            texts.iter().filter(|text| !text.is_empty()).map(|text| &text.as_bytes()[..text.len().min(MOST_BYTES)]);
        Self(starts.collect::<Vec<_>>().join(&SEPARATOR).into())
    }

    /// The last place of `text` at which a match can begin, if there is any.
    pub fn last_start(&self, text: &str) -> Option<usize> {
        let text = text.as_bytes();
        self.0.rsplit(|byte| *byte == SEPARATOR).try_fold(text.len(), |end, landmark| match landmark {
            [] => Some(end),
            [first, rest @ ..] => memchr::memrchr_iter(*first, &text[..end.checked_sub(rest.len())?])
                .find(|start| rest.iter().zip(&text[start + 1..]).all(|(wanted, found)| wanted == found)),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::java::regex::Regex;

    #[test]
    fn a_line_that_is_cut_short_is_ruled_out() {
        let regex = Regex::ruby(r#"\S+ "(?<request>.*?)" \d+ "(?<agent>.*?)""#).unwrap();
        assert_eq!(regex.landmarks.last_start(r#"host "GET /" 200 "curl""#), Some(4));
        assert_eq!(regex.landmarks.last_start(r#"host "GET /" 200 "cu"#), None);
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn no_match_begins_after_the_last_start(
            pattern in r"([abé]|[abé]|ababababa|[ab.][*+?]|\((\?[:>=!]|\?<[=!]|\?<n>)[ab]{1,2}(\|b)?\)\??){1,6}",
            text in "([abé]|ababababa){0,10}",
        ) {
            let Ok(regex) = Regex::ruby(&pattern) else { return Ok(()) };
            let after = regex.landmarks.last_start(&text).map_or(0, |last| last + 1);
            prop_assert!(after > text.len() || regex.find_at(text.as_str(), text.ceil_char_boundary(after)).unwrap().is_none());
        }
    }
}
