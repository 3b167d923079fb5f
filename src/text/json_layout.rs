//! JSON on many lines.

const MOST_LEVELS: usize = 40;

/// A length that the result of [`indent`] does not exceed.
pub fn indented_len_at_most(json: &[u8]) -> usize {
    let count = |marks: &[u8]| json.iter().filter(|byte| marks.contains(byte)).count();
    json.len() + 1 + 2 * count(b":") + count(b",[]{}") * (1 + 2 * count(b"[{").min(MOST_LEVELS))
}

/// Lays out compact JSON as Elasticsearch does. Working on the text keeps every number as it is.
pub fn indent(json: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(json.len() * 2);
    Indenter::default().write(json, &mut out);
    out.push(b'\n');
    out
}

/// [`indent`] for JSON that comes in pieces, without the last newline.
#[derive(Default)]
pub struct Indenter {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// Whether the last byte opened an object or a list, which stays on one line if it is empty.
    has_just_opened: bool,
}

impl Indenter {
    /// Appends the next `piece`, laid out.
    pub fn write(&mut self, piece: &[u8], out: &mut Vec<u8>) {
        for &byte in piece {
            if self.in_string {
                self.in_string = byte != b'"' || self.is_escaped;
                self.is_escaped = byte == b'\\' && !self.is_escaped;
                out.push(byte);
                continue;
            }
            let closes = matches!(byte, b'}' | b']');
            self.depth = self.depth.saturating_sub(closes.into());
            match (self.has_just_opened, closes) {
                (true, true) => out.push(b' '),
                (false, false) => {}
                _ => self.new_line(out),
            }
            self.has_just_opened = matches!(byte, b'{' | b'[');
            self.depth += usize::from(self.has_just_opened);
            self.in_string = byte == b'"';
            out.extend_from_slice(if byte == b':' { b" : " } else { std::slice::from_ref(&byte) });
            if byte == b',' {
                self.new_line(out);
            }
        }
    }

    fn new_line(&self, out: &mut Vec<u8>) {
        out.push(b'\n');
        out.resize(out.len() + 2 * self.depth.min(MOST_LEVELS), b' ');
    }
}
