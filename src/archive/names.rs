//! The names of entries, as the tools of many systems write them.

use std::path::Path;

use encoding_rs::GBK;

use crate::text;

const LONGEST: usize = 240;

/// The folders and the file that `name` means; none if it leads out.
pub fn parts(name: &str) -> Option<Vec<String>> {
    let name = match name.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => &name[3..],
        _ => name,
    };
    let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    parts.map(|part| (part != "..").then(|| shorten(&part.replace('\0', "_")))).collect()
}

/// A name that is fine on Windows can be too long here. Its start says whose it is, and its end
/// what it is, so the middle gives way to a digest.
fn shorten(part: &str) -> String {
    if part.len() <= LONGEST {
        return part.to_owned();
    }
    let boundary = |from| (from..).find(|&at| part.is_char_boundary(at)).unwrap_or(from);
    let (start, end) = (&part[..boundary(140)], &part[boundary(part.len() - 80)..]);
    format!("{start}~{}~{end}", &blake3::hash(part.as_bytes()).to_hex()[..8])
}

/// Whether a name holds a common Chinese character in GBK, which accented CP437 hardly ever does.
pub fn is_gbk(name: &[u8]) -> bool {
    let is_common = |c: char| matches!(*GBK.encode(&c.to_string()).0, [0xB0..=0xF7, 0xA1..=0xFE]);
    str::from_utf8(name).is_err() && from_gbk(name).is_some_and(|name| name.chars().any(is_common))
}

/// Short GBK names are valid UTF-8 now and then, but hardly as characters of three bytes.
pub fn from_gbk(name: &[u8]) -> Option<String> {
    let is_utf8 = str::from_utf8(name).is_ok_and(|name| name.chars().any(|c| c.len_utf8() > 2));
    let decoded = GBK.decode_without_bom_handling_and_without_replacement(name);
    decoded.filter(|_| !is_utf8).map(Into::into)
}

/// A name in whatever encoding its system used.
pub fn decode(name: &[u8]) -> String {
    from_gbk(name).filter(|_| is_gbk(name)).unwrap_or_else(|| text::decode(name).into_owned())
}

pub fn ending_is(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}
