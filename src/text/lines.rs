//! Bytes as lines.

/// `bytes` without a byte-order mark at their start.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The first line of `bytes` without its line end, and its length with it.
#[inline]
pub fn first_line(bytes: &[u8]) -> (&[u8], usize) {
    let (line, len) = memchr::memchr(b'\n', bytes).map_or((bytes, bytes.len()), |end| (&bytes[..end], end + 1));
    (line.strip_suffix(b"\r").unwrap_or(line), len)
}

/// Whether `bytes` are only white space.
#[inline]
pub fn is_blank(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().is_empty()
}

/// The lines of `bytes` that are not blank, without line ends or a byte-order mark.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = without_bom(bytes);
    let next = move || {
        let (line, len) = first_line(rest);
        rest = &rest[len..];
        (len > 0).then_some(line)
    };
    std::iter::from_fn(next).filter(|line| !is_blank(line))
}
