//! The one place where bytes become text. `chardetng` guesses encodings and `encoding_rs` converts.
//!
//! Three rules are our own, because neither library has them: UTF-16 without a BOM, legacy lines
//! among UTF-8 ones, and file names in GBK.

use std::borrow::Cow;
use std::io::{BufReader, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::disk;
use crate::error::{At, Error, Result, show_path};
use crate::units::show_size;

/// Reads a whole text file of at most `limit` bytes, whatever its encoding.
pub fn read(path: &Path, limit: u64) -> Result<String> {
    Ok(decode(&read_bytes(path, limit, "such a file")?).into_owned())
}

/// Reads a whole file. One over `limit` is refused, and the error calls it `description`.
pub fn read_bytes(path: &Path, limit: u64, description: &str) -> Result<Vec<u8>> {
    let bytes = disk::read_prefix(path, limit + 1).at("read", path)?;
    if bytes.len() as u64 > limit {
        let (path, limit) = (show_path(path), show_size(limit));
        let message = format!("{path} is larger than {limit}, the limit for {description}");
        return Err(Error::new(message).hint("check that it is the right file"));
    }
    Ok(bytes)
}

/// The text that `bytes` most likely hold, without a BOM.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    decode_mixed_lines(bytes).map_or_else(|| detect(bytes).decode(bytes).0, Cow::Owned)
}

/// The same, unless `bytes` are no text. Guessing the encoding of an executable would take long.
pub fn decode_unless_binary(bytes: &[u8]) -> Option<Cow<'_, str>> {
    (!bytes.contains(&0) || marked_encoding(bytes).is_some()).then(|| decode(bytes))
}

/// Decodes a file line by line, if some lines are UTF-8 and others are not. The libraries give a
/// file one encoding, so a comment pasted in from a legacy file would garble all the other lines.
fn decode_mixed_lines(bytes: &[u8]) -> Option<String> {
    if marked_encoding(bytes).is_some() || str::from_utf8(bytes).is_ok() {
        return None;
    }
    let lines = || bytes.split_inclusive(|&byte| byte == b'\n');
    let legacy_lines: Vec<_> = lines().filter(|line| str::from_utf8(line).is_err()).collect();
    let legacy = detect(&legacy_lines.concat());
    let proves_utf8 =
        |line: &str| if legacy.is_single_byte() { !line.is_ascii() } else { cannot_be_gbk(line) };
    let decode = |line| str::from_utf8(line).map_or_else(|_| legacy.decode(line).0, Cow::Borrowed);
    lines().flat_map(str::from_utf8).any(proves_utf8).then(|| lines().map(decode).collect())
}

/// Short GBK text is valid UTF-8 now and then, but hardly ever with characters of three bytes.
fn cannot_be_gbk(utf8: &str) -> bool {
    utf8.chars().any(|c| c.len_utf8() >= 3)
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    marked_encoding(bytes).unwrap_or_else(|| {
        if str::from_utf8(bytes).is_ok() {
            return UTF_8;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny)
    })
}

/// The encoding of a text whose start makes it certain: it has a BOM, or is plainly UTF-16.
pub fn marked_encoding(start: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(start).map(|(encoding, _)| encoding).or_else(|| utf16_without_bom(start))
}

/// Recognises mostly Latin UTF-16 by the NUL in every other byte. `chardetng` never guesses UTF-16.
fn utf16_without_bom(bytes: &[u8]) -> Option<&'static Encoding> {
    const SAMPLE_BYTES: usize = 512;
    /// Binary data has NULs at even and odd offsets alike, so one kind must be far more common.
    const MIN_NUL_RATIO: usize = 8;
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let nuls_from = |offset| sample.iter().skip(offset).step_by(2).filter(|&&b| b == 0).count();
    // Over three quarters of the characters, which take two bytes each, must be Latin.
    let threshold = (sample.len() * 3 / 8).max(1);
    let dominate = |nuls, other_nuls| nuls > threshold && nuls > other_nuls * MIN_NUL_RATIO;
    let (even, odd) = (nuls_from(0), nuls_from(1));
    match bytes.len() % 2 {
        0 if dominate(odd, even) => Some(UTF_16LE),
        0 if dominate(even, odd) => Some(UTF_16BE),
        _ => None,
    }
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    &bytes[Encoding::for_bom(bytes).map_or(0, |(_, length)| length)..]
}

/// Reads `start` and then `rest`, without a BOM and with UTF-16 as UTF-8. Other bytes pass as they
/// are, valid or not.
pub fn utf8_reader<'a>(start: &'a [u8], rest: impl Read + 'a) -> Box<dyn Read + 'a> {
    match marked_encoding(start).filter(|&encoding| encoding != UTF_8) {
        None => Box::new(without_bom(start).chain(rest)),
        utf16 => {
            let decoder = DecodeReaderBytesBuilder::new().encoding(utf16).build(start.chain(rest));
            // Read into a buffer of under 4 bytes, the decoder can cut a truncated file's last `�`.
            Box::new(BufReader::new(decoder))
        }
    }
}

/// How a file was saved, so that an edited text can be saved in the same way.
#[derive(Debug)]
pub struct FileEncoding {
    encoding: &'static Encoding,
    bom: Vec<u8>,
}

impl FileEncoding {
    pub fn of(bytes: &[u8]) -> Self {
        let bom_length = bytes.len() - without_bom(bytes).len();
        Self { encoding: detect(bytes), bom: bytes[..bom_length].to_vec() }
    }

    pub fn name(&self) -> &'static str {
        self.encoding.name()
    }

    /// The text of the file, unless some bytes are invalid and so could not be saved again.
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
        self.encoding.decode_without_bom_handling_and_without_replacement(without_bom(bytes))
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        let mut bytes = self.bom.clone();
        // `encoding_rs` reads UTF-16 but does not write it.
        if self.encoding == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            bytes.extend_from_slice(&self.encoding.encode(text).0);
        }
        bytes
    }
}

/// Decodes a file name in whatever encoding its system used.
pub fn decode_name(name: &[u8]) -> Cow<'_, str> {
    decode_gbk_name(name).filter(|_| is_gbk_name(name)).unwrap_or_else(|| decode(name))
}

/// Whether a file name holds a common Chinese character in GBK, which accented CP437 hardly ever
/// does. A name is too short for `chardetng`, which does not know CP437 either.
pub fn is_gbk_name(name: &[u8]) -> bool {
    // These are the two bytes of the Chinese characters of GB 2312, the core of GBK.
    let is_common = |c: char| matches!(*GBK.encode(&c.to_string()).0, [0xB0..=0xF7, 0xA1..=0xFE]);
    str::from_utf8(name).is_err()
        && decode_gbk_name(name).is_some_and(|name| name.chars().any(is_common))
}

/// Decodes a file name as GBK, unless it is invalid as that or is clearly UTF-8.
pub fn decode_gbk_name(name: &[u8]) -> Option<Cow<'_, str>> {
    let decoded = GBK.decode_without_bom_handling_and_without_replacement(name);
    decoded.filter(|_| !str::from_utf8(name).is_ok_and(cannot_be_gbk))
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
        assert_eq!(decode(&GBK.encode(text).0), text);
        assert_eq!(decode(b"a\0 \0=\0 \x001\0"), "a = 1");
        assert_eq!(decode(b"caf\xE9 au lait"), "café au lait");
    }

    #[test]
    fn a_legacy_line_leaves_the_utf8_around_it_alone() {
        assert_eq!(decode(b"# caf\xE9 au lait\n'\xC3\xA9'"), "# café au lait\n'é'");
        // The second line is valid UTF-8 by chance.
        let text = "// 迷宫问题，从左上角走到右下角\n// 图\n";
        let gbk = GBK.encode(text).0;
        assert_eq!(decode(&gbk), text);
        assert!(decode(&[&gbk, "'你好'".as_bytes()].concat()).ends_with("'你好'"));
    }
}
