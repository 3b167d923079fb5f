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
    let new_line = |out: &mut Vec<u8>, depth: usize| {
        out.push(b'\n');
        out.resize(out.len() + 2 * depth.min(MOST_LEVELS), b' ');
    };
    let (mut depth, mut in_string, mut bytes) = (0, false, json.iter().copied().peekable());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if in_string => out.extend([byte].into_iter().chain(bytes.next())),
            b'"' => {
                in_string = !in_string;
                out.push(byte);
            }
            _ if in_string => out.push(byte),
            b'{' | b'[' => {
                out.push(byte);
                match bytes.next_if(|next| matches!(next, b'}' | b']')) {
                    Some(close) => out.extend([b' ', close]),
                    None => {
                        depth += 1;
                        new_line(&mut out, depth);
                    }
                }
            }
            b'}' | b']' => {
                depth = depth.saturating_sub(1);
                new_line(&mut out, depth);
                out.push(byte);
            }
            b',' => {
                out.push(byte);
                new_line(&mut out, depth);
            }
            b':' => out.extend(b" : "),
            _ => out.push(byte),
        }
    }
    out.push(b'\n');
    out
}
