//! Text files as people save them: with a BOM, as UTF-16, or in a legacy encoding.

use std::borrow::Cow;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::disk;
use crate::error::{At, Error, Result};
use crate::units::show_size;

/// Reads a whole text file of at most `limit` bytes, whatever its encoding.
pub fn read(path: &Path, limit: u64) -> Result<String> {
    let bytes = disk::start(path, limit + 1).at("read", path)?;
    if bytes.len() as u64 > limit {
        let (path, limit) = (super::path(path), show_size(limit));
        return Err(Error::new(format!(
            "{path} is larger than {limit}, the limit for such a file"
        ))
        .hint("check that it is the right file"));
    }
    Ok(decode(&bytes).into_owned())
}

/// The text that `bytes` most likely hold, without a BOM.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if marked_encoding(bytes).is_some() || str::from_utf8(bytes).is_ok() {
        return encoding_of(bytes).decode(bytes).0;
    }
    // A comment pasted in from a legacy file must not garble the lines that are UTF-8.
    let lines = || bytes.split_inclusive(|&byte| byte == b'\n');
    let legacy: Vec<_> = lines().filter(|line| str::from_utf8(line).is_err()).collect();
    let pasted = encoding_of(&legacy.concat());
    // A short line of GBK is valid UTF-8 now and then, but hardly as characters of three bytes.
    let is_utf8 = |line: &str| {
        line.chars().any(|c| c.len_utf8() > if pasted.is_single_byte() { 1 } else { 2 })
    };
    if !lines().flat_map(str::from_utf8).any(is_utf8) {
        return encoding_of(bytes).decode(bytes).0;
    }
    let decode = |line| str::from_utf8(line).map_or_else(|_| pasted.decode(line).0, Cow::Borrowed);
    Cow::Owned(lines().map(decode).collect())
}

pub fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    if let Some(encoding) = marked_encoding(bytes) {
        return encoding;
    }
    if std::str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// The encoding that the start of a text leaves no doubt about: it has a BOM, or is UTF-16.
pub fn marked_encoding(start: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(start).map(|(encoding, _)| encoding).or_else(|| unmarked_utf16(start))
}

/// UTF-16 without a BOM shows in mostly Latin text as a NUL in every other byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = &bytes[..bytes.len().min(512)];
    let nuls = |parity| start.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd, most) = (nuls(0), nuls(1), (start.len() * 3 / 8).max(1));
    match bytes.len() % 2 {
        0 if odd > most && even * 8 < odd => Some(UTF_16LE),
        0 if even > most && odd * 8 < even => Some(UTF_16BE),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_gives_the_same_text() {
        let text = "name = \"迷宫问题，从左上角走到右下角\"\n";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(&[b"\xEF\xBB\xBF", text.as_bytes()].concat()), text);
        assert_eq!(decode(&[b"\xFF\xFE", &utf16[..]].concat()), text);
        assert_eq!(decode(&encoding_rs::GBK.encode(text).0), text);
        assert_eq!(decode(b"a\0 \0=\0 \x001\0"), "a = 1");
        assert_eq!(decode(b"caf\xE9 au lait"), "café au lait");
    }

    #[test]
    fn a_legacy_line_leaves_the_utf8_around_it_alone() {
        assert_eq!(decode(b"# caf\xE9 au lait\n'\xC3\xA9'"), "# café au lait\n'é'");
        // The second line is valid UTF-8 by chance.
        let text = "// 迷宫问题，从左上角走到右下角\n// 图\n";
        let gbk = encoding_rs::GBK.encode(text).0;
        assert_eq!(decode(&gbk), text);
        assert!(decode(&[&gbk, "'你好'".as_bytes()].concat()).ends_with("'你好'"));
    }
}
