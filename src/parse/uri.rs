//! URIs, split as `java.net.URI` does it and, failing that, as the more forgiving `java.net.URL`.

use std::net::Ipv6Addr;

/// The parts of a URI, as they are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uri<'t> {
    pub scheme: Option<&'t str>,
    pub user_info: Option<&'t str>,
    pub host: Option<&'t str>,
    pub port: Option<i32>,
    pub path: Option<&'t str>,
    pub query: Option<&'t str>,
    pub fragment: Option<&'t str>,
    /// Whether it follows RFC 2396, so that each `%` starts an escape.
    pub is_well_formed: bool,
}

/// What a part may hold besides letters, digits, escapes and the marks that all may hold.
struct Allowed([bool; 256]);

impl Allowed {
    const fn with(extra: &[u8]) -> Self {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'!' | b'.' | b'~' | b'\''..=b'*');
            byte += 1;
        }
        let mut index = 0;
        while index < extra.len() {
            table[extra[index] as usize] = true;
            index += 1;
        }
        Self(table)
    }

    fn check<'t>(&self, part: &'t str) -> Option<&'t str> {
        let bytes = part.as_bytes();
        let is_special = |at: usize| match bytes[at] {
            b'%' => bytes.get(at + 1..at + 3).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
            ..0x80 => false,
            _ => part
                .get(at..)
                .and_then(|rest| rest.chars().next())
                .is_none_or(|other| !other.is_whitespace() && !other.is_control()),
        };
        bytes.iter().enumerate().all(|(at, byte)| self.0[usize::from(*byte)] || is_special(at)).then_some(part)
    }
}

static ANYWHERE: Allowed = Allowed::with(b";/?:@&=+$,[]");
static IN_PATH: Allowed = Allowed::with(b";/:@&=+$,");
static IN_AUTHORITY: Allowed = Allowed::with(b";:@&=+$,");

impl<'t> Uri<'t> {
    /// Splits `text`, if either of Java's classes would.
    pub fn parse(text: &'t str) -> Option<Self> {
        Self::well_formed(text).or_else(|| Self::of_known_scheme(text))
    }

    fn well_formed(text: &'t str) -> Option<Self> {
        let (mut rest, fragment) = split_off(text, '#');
        let mut uri = Self { fragment, is_well_formed: true, ..Self::default() };
        ANYWHERE.check(fragment.unwrap_or_default())?;
        if let Some(colon) = rest.find([':', '/', '?']).filter(|at| rest.as_bytes()[*at] == b':') {
            let (scheme, after) = (&rest[..colon], &rest[colon + 1..]);
            let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
                && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
            (uri.scheme, rest) = (Some(is_scheme.then_some(scheme)?), after);
            if !rest.starts_with('/') {
                return ANYWHERE.check(rest).filter(|opaque| !opaque.is_empty()).map(|_| uri);
            }
        }
        (rest, uri.query) = split_off(rest, '?');
        ANYWHERE.check(uri.query.unwrap_or_default())?;
        if let Some((authority, path)) = split_authority(rest) {
            if authority.is_empty() && path.is_empty() && uri.query.is_none() && fragment.is_none() {
                return None;
            }
            // An authority that names no server, as one with `_` does not, is legal but has no parts.
            uri = uri.with_server(authority).or_else(|| IN_AUTHORITY.check(authority).map(|_| uri))?;
            rest = path;
        }
        Some(Self { path: Some(IN_PATH.check(rest)?), ..uri })
    }

    fn with_server(self, authority: &'t str) -> Option<Self> {
        let (user_info, server) =
            authority.split_once('@').map_or((None, authority), |(user, server)| (Some(user), server));
        IN_AUTHORITY.check(user_info.unwrap_or_default())?;
        let (host, port) = split_port(server)?;
        let is_valid = (host.starts_with('[') || is_host_name(host)) && port.bytes().all(|byte| byte.is_ascii_digit());
        let port = if port.is_empty() { None } else { Some(port.parse().ok()?) };
        is_valid.then_some(Self { user_info, host: Some(host), port, ..self })
    }

    fn of_known_scheme(text: &'t str) -> Option<Self> {
        let text = text.trim_matches(|letter| letter <= ' ');
        let text = text
            .split_at_checked(4)
            .filter(|(start, _)| start.eq_ignore_ascii_case("url:"))
            .map_or(text, |(_, rest)| rest);
        let (scheme, rest) = text.split_once(':')?;
        let scheme = ["http", "https", "ftp", "file", "mailto", "jrt"]
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(scheme))?;
        let (rest, fragment) = split_off(rest, '#');
        if scheme == "mailto" && rest.trim().is_empty() {
            return None;
        }
        let (rest, query) = split_off(rest, '?');
        let has_authority = scheme != "mailto" && !rest.starts_with("////");
        let (authority, path) = split_authority(rest).filter(|_| has_authority).unwrap_or(("", rest));
        let (user_info, server) = match authority.split_once('@') {
            Some((_, server)) if server.contains('@') => (None, ""),
            Some((user_info, server)) => (Some(user_info), server),
            None => (None, authority),
        };
        let (host, port) = split_port(server)?;
        let is_illegal = |letter: char| letter.is_ascii_control() || " \"<>[\\]^`{|}".contains(letter);
        if !host.starts_with('[') && host.contains(is_illegal)
            || user_info.is_some_and(|user| user.contains(['[', '\\', ']']))
        {
            return None;
        }
        let port = if port.is_empty() { -1 } else { port.parse().ok().filter(|port| *port >= -1)? };
        let (scheme, host, port, path) = (Some(scheme), Some(host), (port >= 0).then_some(port), Some(path));
        Some(Self { scheme, user_info, host, port, path, query, fragment, is_well_formed: false })
    }
}

fn split_off(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)))
}

/// What follows `//` up to the path, and the path.
fn split_authority(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix("//")?;
    Some(rest.split_at(rest.find('/').unwrap_or(rest.len())))
}

/// The host, with the brackets of an IPv6 address, and the port, which may be empty.
fn split_port(server: &str) -> Option<(&str, &str)> {
    let Some(bracketed) = server.strip_prefix('[') else { return Some(server.split_once(':').unwrap_or((server, ""))) };
    let (literal, rest) = bracketed.split_once(']')?;
    let (address, zone) = split_off(literal, '%');
    address.parse::<Ipv6Addr>().ok().filter(|_| zone != Some(""))?;
    Some((&server[..literal.len() + 2], if rest.is_empty() { rest } else { rest.strip_prefix(':')? }))
}

/// Whether it is an IPv4 address, or labels of which the last of several starts with a letter.
fn is_host_name(host: &str) -> bool {
    let name = host.strip_suffix('.').unwrap_or(host);
    let is_label = |label: &str| {
        label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && !label.is_empty()
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    let ends_in_a_word =
        name.rsplit_once('.').is_none_or(|(_, last)| last.starts_with(|first: char| first.is_ascii_alphabetic()));
    let is_ipv4 = || host.split('.').count() == 4 && host.split('.').all(|part| part.parse::<u8>().is_ok());
    name.split('.').all(is_label) && (ends_in_a_word || is_ipv4())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn splits_as_java_does() {
        for (text, expected) in [
            ("http://[::1]:80", Some((Some("[::1]"), Some(80), Some(""), true))),
            ("http://my_host:80/a", Some((None, None, Some("/a"), true))),
            ("http://1.2.3.999/", Some((None, None, Some("/"), true))),
            ("example.org:443", Some((None, None, None, true))),
            ("example.org/a", Some((None, None, Some("example.org/a"), true))),
            ("", Some((None, None, Some(""), true))),
            ("http://my_host:80/a b", Some((Some("my_host"), Some(80), Some("/a b"), false))),
            ("https://h/100%", Some((Some("h"), None, Some("/100%"), false))),
            ("http://", Some((Some(""), None, Some(""), false))),
            ("10.0.0.1:443", None),
            ("ws://h/a b", None),
            ("http://h:x/a b", None),
        ] {
            assert_eq!(
                Uri::parse(text).map(|uri| (uri.host, uri.port, uri.path, uri.is_well_formed)),
                expected,
                "{text}"
            );
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_part_comes_from_the_text(text in "(http:|url:)?(//)?[a1é:/?#@%\\[\\] .]{0,12}") {
            let uri = Uri::parse(&text).unwrap_or_default();
            prop_assert!([uri.user_info, uri.host, uri.path, uri.query, uri.fragment].into_iter().flatten().all(|part| text.contains(part)));
        }
    }
}
