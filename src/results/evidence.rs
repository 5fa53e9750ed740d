//! What a class's report holds so that the index can show every failure, and not just a few of each
//! program's. Those are far too many to keep as they are: a case's own texts are kept once for the
//! class, and the rest is compressed.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read, Write};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::case::{Detail, Exhibit};
use crate::text::Excerpt;
use crate::units::MIB;

/// One program's further details take at most this much before they are compressed, which is room
/// for some thousands of failures.
const MAX_UNPACKED_BYTES: u64 = 16 * MIB;
/// A low level is quick, and details are packed while the class is being judged.
const COMPRESSION: Compression = Compression::new(3);

/// The texts of each case that someone fails, by its problem's id and then by its name.
pub type CaseTexts = BTreeMap<String, BTreeMap<String, CaseText>>;

/// What a case gives to a program and expects of it, or the start of that.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CaseText {
    pub hidden: bool,
    pub input: Excerpt,
    pub expected: Vec<Exhibit>,
}

/// The details of the failures that have no `detail`, compressed. Only `judge` reads this form.
#[derive(Debug, Clone, JsonSchema)]
pub struct FurtherDetails(#[schemars(with = "String")] Box<[u8]>);

impl FurtherDetails {
    /// Takes each detail with the name of its case, as far as there is room. Their inputs are left
    /// to the [`CaseText`].
    pub fn pack(details: impl IntoIterator<Item = (impl AsRef<str>, Detail)>) -> Option<Self> {
        let mut bytes = Vec::new();
        for (name, detail) in details {
            let size = detail.input.bytes;
            let input = Arc::new(Excerpt { bytes: size, cut: size > 0, ..Excerpt::default() });
            let detail = Detail { input, input_path: None, ..detail };
            let entry = rmp_serde::to_vec_named(&(name.as_ref(), detail)).ok()?;
            if (bytes.len() + entry.len()) as u64 <= MAX_UNPACKED_BYTES {
                bytes.extend(entry);
            }
        }
        if bytes.is_empty() {
            return None;
        }
        let mut encoder = ZlibEncoder::new(Vec::new(), COMPRESSION);
        let packed = encoder.write_all(&bytes).and_then(|()| encoder.finish()).ok()?;
        Some(Self(packed.as_slice().into()))
    }

    /// Each detail by the name of its case. This fails only if a stored report was damaged.
    pub fn unpack(&self) -> io::Result<BTreeMap<String, Detail>> {
        let mut bytes = Vec::new();
        ZlibDecoder::new(&*self.0).take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut bytes)?;
        let mut rest = &bytes[..];
        let entries =
            std::iter::from_fn(|| (!rest.is_empty()).then(|| rmp_serde::from_read(&mut rest)));
        entries.collect::<Result<_, _>>().map_err(io::Error::other)
    }
}

impl Serialize for FurtherDetails {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for FurtherDetails {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = STANDARD.decode(String::deserialize(deserializer)?);
        bytes.map(|bytes| Self(bytes.into())).map_err(serde::de::Error::custom)
    }
}

/// Lets the details of a class share one copy of each case's input.
#[derive(Default)]
pub struct SharedInputs(HashMap<(String, String), Arc<Excerpt>>);

impl SharedInputs {
    pub fn share(&mut self, problem: &str, case: &str, detail: &mut Detail) {
        let known = self.0.entry((problem.into(), case.into())).or_insert(detail.input.clone());
        if *known == detail.input {
            detail.input = known.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_has_no_room_is_left_out_and_damage_is_noticed() {
        let detail = |size| Detail { notes: vec!["x".repeat(size)], ..Detail::default() };
        let half = MAX_UNPACKED_BYTES as usize / 2;
        let details = [("a", detail(half)), ("b", detail(half)), ("c", detail(1))];
        let mut packed = FurtherDetails::pack(details).unwrap();
        assert!(
            packed.unpack().unwrap()
                == [("a".into(), detail(half)), ("c".into(), detail(1))].into()
        );
        *packed.0.last_mut().unwrap() ^= 1;
        assert!(packed.unpack().is_err());
    }
}
