//! Syslog messages: RFC 5424, and the many forms of RFC 3164 that senders use.

use std::borrow::Cow;

use super::escaped;

/// The name of each facility, by its code.
pub const FACILITIES: [&str; 24] = [
    "Kernel",
    "User",
    "Mail",
    "System",
    "Security",
    "Syslog",
    "Line printer",
    "Network news",
    "UUCP",
    "Clock",
    "Security",
    "FTPd",
    "NTPd",
    "Log audit",
    "Log alert",
    "Clock daemon",
    "Local 0",
    "Local 1",
    "Local 2",
    "Local 3",
    "Local 4",
    "Local 5",
    "Local 6",
    "Local 7",
];
/// The name of each severity, by its code.
pub const SEVERITIES: [&str; 8] =
    ["Emergency", "Alert", "Critical", "Error", "Warning", "Notice", "Informational", "Debug"];
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// What is wrong with a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum SyslogError {
    #[error("it starts with neither a priority nor a timestamp")]
    NoHeader,
    #[error("its priority is not a number from 0 to 191")]
    Priority,
    #[error("its RFC 5424 header has fewer than seven fields")]
    ShortHeader,
}

/// A message. What it does not have is `None`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Message<'t> {
    /// The facility times eight, plus the severity.
    pub priority: Option<u8>,
    pub timestamp: Option<&'t str>,
    pub hostname: Option<&'t str>,
    pub appname: Option<&'t str>,
    pub procid: Option<&'t str>,
    pub msgid: Option<&'t str>,
    /// Elements for [`Element::read`].
    pub structured_data: &'t str,
    pub text: Option<&'t str>,
}

impl<'t> Message<'t> {
    /// Reads a message in either format.
    pub fn parse(line: &'t str) -> Result<Self, SyslogError> {
        let line = line.trim_end_matches(['\r', '\n', '\0']);
        let Some(bracketed) = line.strip_prefix('<') else {
            return Some(Self::traditional(line))
                .filter(|message| message.timestamp.is_some())
                .ok_or(SyslogError::NoHeader);
        };
        let (digits, rest) = split_digits(bracketed);
        let priority =
            digits.parse().ok().filter(|priority| usize::from(*priority) < FACILITIES.len() * SEVERITIES.len());
        let (priority, rest) = priority.zip(rest.strip_prefix('>')).ok_or(SyslogError::Priority)?;
        let message = match rest.strip_prefix("1 ").filter(|rest| rest.starts_with("- ") || is_iso_timestamp(rest)) {
            Some(rest) => Self::modern(rest).ok_or(SyslogError::ShortHeader)?,
            None => Self::traditional(rest.trim_start_matches(' ')),
        };
        Ok(Self { priority: Some(priority), ..message })
    }

    /// RFC 5424. What is not well-formed structured data, as from Check Point, stays in the text.
    fn modern(mut rest: &'t str) -> Option<Self> {
        let mut header = [None; 5];
        for field in &mut header {
            let word;
            (word, rest) = split_word(Some(rest).filter(|rest| !rest.is_empty())?);
            *field = Some(word).filter(|word| *word != "-");
        }
        let [timestamp, hostname, appname, procid, msgid] = header;
        let mut text = rest;
        while let Some((_, after)) = Element::read(text) {
            text = after;
        }
        let structured_data = &rest[..rest.len() - text.len()];
        let text = text.strip_prefix(if structured_data.is_empty() { "- " } else { " " }).unwrap_or(text);
        // A relayed text keeps the space after its tag's colon, and a UTF-8 one may have a byte order mark.
        let text =
            Some(text.strip_prefix([' ', '\u{feff}']).unwrap_or(text)).filter(|text| !text.is_empty() && rest != "-");
        Some(Self { priority: None, timestamp, hostname, appname, procid, msgid, structured_data, text })
    }

    /// RFC 3164: a timestamp, a host and a tag, any of which may be missing.
    fn traditional(line: &'t str) -> Self {
        let mut message = Self::default();
        let mut rest = line;
        if let Some(after) = after_timestamp(line) {
            message.timestamp = Some(line[..line.len() - after.len()].trim_end_matches([' ', ':']));
            rest = after;
            let (word, after) = split_word(rest);
            if is_host(word) && !after.is_empty() {
                (message.hostname, rest) = (Some(word), after);
            }
        }
        if let Some((appname, procid, after)) = tag(rest) {
            (message.appname, message.procid, rest) = (Some(appname), procid, after);
        }
        Self { text: Some(rest).filter(|text| !text.is_empty()), ..message }
    }
}

/// One `[id name="value" ...]` of structured data.
pub struct Element<'t> {
    pub id: &'t str,
    parameters: &'t str,
}

impl<'t> Element<'t> {
    /// The element at the start of `text`, and what follows it.
    pub fn read(text: &'t str) -> Option<(Self, &'t str)> {
        let (id, parameters) = split_name(text.strip_prefix('[')?)?;
        let mut rest = parameters;
        while let Some((_, _, after)) = parameter(rest) {
            rest = after;
        }
        Some((Self { id, parameters }, rest.trim_start_matches(' ').strip_prefix(']')?))
    }

    /// Its names and values. A name may repeat.
    pub fn parameters(&self) -> impl Iterator<Item = (&'t str, Cow<'t, str>)> {
        std::iter::successors(parameter(self.parameters), |(_, _, rest)| parameter(rest)).map(|(name, value, _)| {
            (name, escaped::unescape(value, |next| matches!(next, '"' | '\\' | ']').then_some(next)))
        })
    }
}

fn parameter(text: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = split_name(text.strip_prefix(' ')?)?;
    let (value, rest) = escaped::split_once(rest.strip_prefix("=\"")?, b'"')?;
    Some((name, value, rest))
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.bytes().position(|byte| matches!(byte, b' ' | b'=' | b']' | b'"'))?;
    (end > 0).then(|| text.split_at(end))
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The first word, and what follows the spaces after it.
fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().position(|byte| byte == b' ').unwrap_or(text.len()));
    (word, rest.trim_start_matches(' '))
}

/// Whether `text` begins like `shape`, in which a 9 is any digit.
fn has_shape(text: &str, shape: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'9' { byte.is_ascii_digit() } else { byte == wanted };
    text.len() >= shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

fn is_iso_timestamp(text: &str) -> bool {
    has_shape(text, "9999-99-99T99:99:99")
}

/// Passes over an ISO timestamp or `Oct 11 22:14:15`, which may have a year before its time or `CST 1987` after it.
fn after_timestamp(text: &str) -> Option<&str> {
    let (month, rest) = split_word(text);
    if is_iso_timestamp(month) {
        return Some(rest);
    }
    let (day, rest) = split_word(rest);
    let rest = if has_shape(rest, "9999 ") { split_word(rest).1 } else { rest };
    let (time, rest) = split_word(rest);
    let is_date = MONTHS.iter().any(|known| known.eq_ignore_ascii_case(month)) && matches!(day.parse(), Ok(1..=31u8));
    let (zone, after_zone) = split_word(rest);
    let has_zone =
        zone.len() == 3 && zone.bytes().all(|byte| byte.is_ascii_uppercase()) && has_shape(after_zone, "9999 ");
    (is_date && has_shape(time, "99:99:99")).then(|| if has_zone { split_word(after_zone).1 } else { rest })
}

fn is_host(word: &str) -> bool {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b".-_:/@%".contains(&byte);
    word.bytes().all(is_part) && !word.ends_with(':')
}

/// Reads `name[pid]:` or `name: `. Without the space, as in `CEF:0|`, a colon belongs to the text.
fn tag(text: &str) -> Option<(&str, Option<&str>, &str)> {
    let (name, rest) = text.split_at(text.bytes().position(|byte| b"[: ".contains(&byte)).filter(|end| *end > 0)?);
    if let Some(bracketed) = rest.strip_prefix('[') {
        let (procid, rest) = bracketed.split_once(']').filter(|(procid, _)| !procid.contains(' '))?;
        let rest = rest.strip_prefix(':').unwrap_or(rest);
        return Some((name, Some(procid), rest.strip_prefix(' ').unwrap_or(rest)));
    }
    Some((name, None, rest.strip_prefix(": ").or((rest == ":").then_some(""))?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line, then its timestamp, host, application, process, message id, structured data and text.
    const CASES: &[(&str, &str)] = &[
        // RFC 3164, section 5.4.
        (
            "<34>Oct 11 22:14:15 mymachine su: 'su root' failed for lonvick on /dev/pts/8",
            "Oct 11 22:14:15|mymachine|su||||'su root' failed for lonvick on /dev/pts/8",
        ),
        ("<13>Feb  5 17:32:18 10.0.0.99 Use the BFG!", "Feb  5 17:32:18|10.0.0.99|||||Use the BFG!"),
        (
            "<165>Aug 24 05:34:00 CST 1987 mymachine myproc[10]: %% It's time",
            "Aug 24 05:34:00 CST 1987|mymachine|myproc|10|||%% It's time",
        ),
        (
            "<0>1990 Oct 22 10:52:01 TZ-6 sched[0]: That's All Folks!",
            "||||||1990 Oct 22 10:52:01 TZ-6 sched[0]: That's All Folks!",
        ),
        // RFC 5424, section 6.5.
        (
            "<34>1 2003-10-11T22:14:15.003Z mymachine.example.com su - ID47 - \u{feff}'su root' failed",
            "2003-10-11T22:14:15.003Z|mymachine.example.com|su||ID47||'su root' failed",
        ),
        (
            "<165>1 2003-08-24T05:14:15.000003-07:00 192.0.2.1 myproc 8710 - - %% It's time",
            "2003-08-24T05:14:15.000003-07:00|192.0.2.1|myproc|8710|||%% It's time",
        ),
        (
            r#"<165>1 - - evntslog - ID47 [exampleSDID@32473 iut="3"][examplePriority@32473 class="high"]"#,
            r#"||evntslog||ID47|[exampleSDID@32473 iut="3"][examplePriority@32473 class="high"]|"#,
        ),
        ("<14>1 - - - - - -", "||||||"),
        // From logger, from rsyslog in two of its formats, and from syslog-ng in both of its.
        (
            r#"<13>1 2027-01-02T18:21:01.207187+00:00 vm backup - - [timeQuality tzKnown="1" isSynced="0"] disk full"#,
            r#"2027-01-02T18:21:01.207187+00:00|vm|backup|||[timeQuality tzKnown="1" isSynced="0"]|disk full"#,
        ),
        (
            "<13>2027-01-02T18:21:01+00:00 vm backup[42]: disk full",
            "2027-01-02T18:21:01+00:00|vm|backup|42|||disk full",
        ),
        (
            "<13>1 2027-01-02T18:21:01+00:00 vm backup 42 - -  disk full\n",
            "2027-01-02T18:21:01+00:00|vm|backup|42|||disk full",
        ),
        (
            "<13>1 2027-01-02T18:21:43+00:00 vm backup 42 - - disk full\n",
            "2027-01-02T18:21:43+00:00|vm|backup|42|||disk full",
        ),
        ("<13>Jan  2 18:21:43 vm backup[42]: disk full\n", "Jan  2 18:21:43|vm|backup|42|||disk full"),
        // Other senders.
        ("<13>Jan  2 18:10:00 root: to a local socket\n", "Jan  2 18:10:00||root||||to a local socket"),
        ("<30>2027-01-02T18:10:00.5+00:00 fe80::1 cron[7]:x", "2027-01-02T18:10:00.5+00:00|fe80::1|cron|7|||x"),
        ("Jan  2 18:10:00 gate kernel: [1.5] from a file", "Jan  2 18:10:00|gate|kernel||||[1.5] from a file"),
        ("<166>Jan 02 2027 18:10:00: %ASA-6-302013: Built", "Jan 02 2027 18:10:00||%ASA-6-302013||||Built"),
        ("<134>MAR  1 16:23:11 gate CEF:0|A B|", "MAR  1 16:23:11|gate|||||CEF:0|A B|"),
        ("<134>Mar  1 16:23:11 CEF:0|A B|", "Mar  1 16:23:11||||||CEF:0|A B|"),
        (r#"<134>1 - gate fw 7 - [action:"Accept"; x:"y"]"#, r#"|gate|fw|7|||[action:"Accept"; x:"y"]"#),
    ];

    #[test]
    fn reads_headers() {
        for (line, expected) in CASES {
            let Message { timestamp, hostname, appname, procid, msgid, structured_data, text, .. } =
                Message::parse(line).unwrap();
            let parts = [timestamp, hostname, appname, procid, msgid, Some(structured_data), text];
            assert_eq!(parts.map(Option::unwrap_or_default).join("|"), *expected);
        }
    }

    #[test]
    fn refuses_what_is_not_syslog() {
        let errors = ["hello", "<192>x", "<1", "<14>1 - host"].map(|line| Message::parse(line).unwrap_err());
        assert_eq!(
            errors,
            [SyslogError::NoHeader, SyslogError::Priority, SyslogError::Priority, SyslogError::ShortHeader]
        );
    }
}
