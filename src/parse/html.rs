//! Strips the markup from HTML, with the results of Lucene's `HTMLStripCharFilter`.

use std::fmt::{self, Write};

use html_escape::NAMED_ENTITIES;

/// Tags that leave nothing behind. Any other leaves a line break.
const INLINE: &str = "a abbr acronym b basefont bdo big cite code dfn em font i img input kbd label q s samp select \
                      small span strike strong sub sup textarea tt u var";

/// Writes the text of `html`. What only looks like markup stays as it is.
pub fn strip(mut html: &str, out: &mut impl Write) -> fmt::Result {
    let mut plain = 0;
    while let Some(start) = html[plain..].find('<') {
        let (text, markup) = html.split_at(plain + start);
        match read_markup(markup) {
            Ok((leaves, after)) => {
                write_decoded(text, false, out)?;
                out.write_str(leaves)?;
                (html, plain) = (after, 0);
            }
            Err(stopped) => plain = html.len() - stopped.len(),
        }
    }
    write_decoded(html, true, out)
}

/// What the markup at the start of `html` leaves behind and what follows it, or else where it stops being markup.
fn read_markup(html: &str) -> Result<(&str, &str), &str> {
    let inside = &html[1..];
    if inside.starts_with("!--") {
        return Ok(("", after_comment(html)));
    }
    if let Some(data) = inside.strip_prefix("![CDATA[") {
        return Ok(data.split_once("]]>").unwrap_or((data, "")));
    }
    if inside.starts_with(['!', '?']) {
        let (content, after) = inside[1..].split_once('>').unwrap_or((&inside[1..], ""));
        let is_closed = content.len() + 1 < inside.len() && (inside.starts_with('!') || content.ends_with(['?', '/']));
        return if is_closed {
            Ok(("", after))
        } else {
            Err(&inside[1 + content.rfind('<').unwrap_or(content.len())..])
        };
    }
    let closing = inside.strip_prefix('/');
    let (name, after_name) = split_name(closing.unwrap_or(inside).trim_start());
    let after = match closing {
        _ if name.is_empty() => return Err(after_name),
        _ if after_name.is_empty() => return Ok(("", "")),
        Some(_) => after_name.trim_start().strip_prefix('>').ok_or(after_name)?,
        None => after_attributes(after_name)?,
    };
    let is = |known: &str| name.eq_ignore_ascii_case(known);
    if closing.is_none() && (is("script") || is("style")) && !html[..html.len() - after.len()].ends_with("/>") {
        return Ok(after_closing_tag(after, name).map_or(("", ""), |after| ("\n", after)));
    }
    Ok((if INLINE.split(' ').any(is) { "" } else { "\n" }, after))
}

fn after_comment(html: &str) -> &str {
    html["<!--".len()..].split_once("-->").map_or("", |(_, after)| after)
}

fn split_name(text: &str) -> (&str, &str) {
    let starts_well = text.starts_with(|first: char| first.is_alphabetic() || "_:".contains(first));
    let end = text.find(|next: char| !starts_well || !(next.is_alphanumeric() || "_:.-".contains(next)));
    text.split_at(end.unwrap_or(text.len()))
}

/// What follows a tag's attributes and its `>`, or else the place where it stops being a tag.
fn after_attributes(mut rest: &str) -> Result<&str, &str> {
    if rest.starts_with('/') {
        return rest.strip_prefix("/>").ok_or(rest);
    }
    loop {
        rest = rest.trim_start_matches(|next| !matches!(next, '<' | '>' | '='));
        let Some(value) = rest.strip_prefix('=').map(str::trim_start) else {
            return rest.strip_prefix('>').ok_or(rest);
        };
        let quote = value.chars().next().filter(|first| matches!(first, '"' | '\''));
        rest = quote.and_then(|quote| value[1..].split_once(quote)).map_or(value, |(_, after)| after);
    }
}

fn after_closing_tag<'h>(mut rest: &'h str, name: &str) -> Option<&'h str> {
    loop {
        rest = &rest[rest.find('<')?..];
        rest = if rest.starts_with("<!--") { after_comment(rest) } else { &rest[1..] };
        if let Some((found, after)) = rest.strip_prefix('/').map(str::trim_start).map(split_name)
            && let Some(after) = after.trim_start().strip_prefix('>').filter(|_| found.eq_ignore_ascii_case(name))
        {
            return Some(after);
        }
    }
}

fn write_decoded(mut text: &str, is_last: bool, out: &mut impl Write) -> fmt::Result {
    while let Some(start) = text.find('&') {
        out.write_str(&text[..start])?;
        text = &text[start + 1..];
        match reference(text, is_last) {
            Some((character, after)) => {
                out.write_char(character)?;
                text = after;
            }
            None => out.write_char('&')?,
        }
    }
    out.write_str(text)
}

/// The character that the text after an `&` names, and what follows. At the very end it needs no semicolon.
fn reference(text: &str, is_last: bool) -> Option<(char, &str)> {
    let (unit, after) = code_unit(text, is_last)?;
    if let Some((low @ 0xdc00..0xe000, rest)) = after.strip_prefix('&').and_then(|next| code_unit(next, is_last))
        && let Some(Ok(pair)) = char::decode_utf16([u16::try_from(unit).unwrap_or(0), low as u16]).next()
        && pair.len_utf16() == 2
    {
        return Some((pair, rest));
    }
    (unit <= char::MAX.into()).then(|| (char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER), after))
}

fn code_unit(text: &str, is_last: bool) -> Option<(u32, &str)> {
    let end = text.find(|next: char| !next.is_ascii_alphanumeric() && next != '#').unwrap_or(text.len());
    let (name, after) = text.split_at(end);
    let after = after.strip_prefix(';').or((is_last && after.is_empty()).then_some(""))?;
    let unit = match name.strip_prefix('#') {
        Some(hex) if hex.starts_with(['x', 'X']) => u32::from_str_radix(&hex[1..], 16).ok()?,
        Some(decimal) => decimal.parse().ok()?,
        None if name == "nbsp" => ' '.into(),
        None => {
            let index = NAMED_ENTITIES.binary_search_by_key(&name.as_bytes(), |(known, _)| known).ok()?;
            NAMED_ENTITIES[index].1.parse::<char>().ok()?.into()
        }
    };
    Some((unit, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_as_lucene_does() {
        let cases = [
            ("<P a='>' ]>x</ p ><br/>", "\nx\n\n"),
            ("<p a<b>x</p a>", "<p ax</p a>"),
            ("<?a?><?b><!c><![CDATA[&amp;<b>]]><!-- d", "<?b>&amp;<b>"),
            ("<script><!-- </script> --></script>x<style>y", "\nx"),
            ("&#xD83D;&#xDE00;&#xD83D;&nbsp;&lt<i>&no;&gt", "😀\u{fffd} &lt&no;>"),
            ("a<b", "a"),
        ];
        for (html, expected) in cases {
            let mut text = String::new();
            strip(html, &mut text).unwrap();
            assert_eq!(text, expected);
        }
    }
}
