//! The `constants` of problem.yaml, which stand in programs and settings as `{{name}}`.

use std::collections::BTreeMap;

use super::yaml::Loose;

/// Each value, by what stands between the braces.
#[derive(Debug, Clone, Default)]
pub struct Constants(BTreeMap<Vec<u8>, String>);

impl Constants {
    pub(super) fn of(written: &BTreeMap<String, Loose>) -> Self {
        let mut values = Vec::new();
        for (name, value) in written {
            let variants = match value {
                Loose::Map(variants) => variants.clone(),
                value => BTreeMap::from([("value".to_owned(), value.clone())]),
            };
            for (variant, value) in &variants {
                let Some(value) = value.text() else { continue };
                values.push((format!("{name}.{variant}"), value.to_owned()));
                values.extend((variant == "value").then(|| (name.clone(), value.to_owned())));
            }
        }
        Self(values.into_iter().map(|(name, value)| (name.into_bytes(), value)).collect())
    }

    /// Braces around anything else stay, as in C's `{{0}}`.
    pub fn fill(&self, mut rest: &[u8]) -> Vec<u8> {
        let mut filled = Vec::with_capacity(rest.len());
        while let Some(at) = memchr::memmem::find(rest, b"{{") {
            let inner = &rest[at + 2..];
            let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
            let (name, after) = inner.split_at(inner.iter().take_while(is_name).count());
            match self.0.get(name).zip(after.strip_prefix(b"}}")) {
                Some((value, after)) => {
                    filled.extend(rest[..at].iter().chain(value.as_bytes()));
                    rest = after;
                }
                None => {
                    filled.extend(&rest[..=at]);
                    rest = &rest[at + 1..];
                }
            }
        }
        filled.extend(rest);
        filled
    }

    pub fn fill_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.fill(text.as_bytes())).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_are_replaced() {
        let written = serde_saphyr::from_str("n: 5\nk: {value: 1000, tex: '1,000'}").unwrap();
        let filled = Constants::of(&written).fill_text("{{{n}}} {{k}} {{k.tex}} {{0}} {{m}} {{n");
        assert_eq!(filled, "{5} 1000 1,000 {{0}} {{m}} {{n");
    }
}
