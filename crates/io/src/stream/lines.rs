//! Lines that end in LF, CR LF or CR.

use memchr::{memchr, memchr_iter, memchr2_iter, memrchr2};

/// The offset after each line end.
pub(crate) fn find_line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr2_iter(b'\n', b'\r', bytes).map(|offset| offset + 1);
    ends.filter(|&end| bytes[end - 1] == b'\n' || bytes.get(end) != Some(&b'\n'))
}

/// Each line without its line end, and the offset of the next.
pub(crate) fn split_lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let unterminated = (!text.is_empty() && !text.ends_with(['\n', '\r'])).then_some(text.len());
    find_line_ends(text.as_bytes()).chain(unterminated).scan(0, |start, end| {
        let line = &text[std::mem::replace(start, end)..end];
        Some((line.trim_end_matches(['\n', '\r']), end))
    })
}

pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    match memchr(b'\r', bytes) {
        Some(_) => find_line_ends(bytes).count() as u64,
        None => memchr_iter(b'\n', bytes).count() as u64,
    }
}

/// The length of the complete lines that `bytes` begins with. A final CR may yet get its LF.
pub(crate) fn measure_complete_lines(bytes: &[u8]) -> usize {
    let searched = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    memrchr2(b'\n', b'\r', searched).map_or(0, |offset| offset + 1)
}
