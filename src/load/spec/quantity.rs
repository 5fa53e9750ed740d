//! Numbers, times and sizes as a spec writes them.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{self, Deserializer};

use crate::units;

/// A finite number that is not negative.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(extend("minimum" = 0))]
pub struct Amount(pub f64);

impl TryFrom<f64> for Amount {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if (0.0..=1e9).contains(&number) {
            return Ok(Self(number));
        }
        Err(format!("{number:?} is out of range\nwrite a number from 0 to 1000000000"))
    }
}

/// Such as "1s" or "500ms", or a number of seconds.
#[derive(Debug, Clone, Copy, JsonSchema)]
#[schemars(with = "f64", extend("type" = ["string", "number"]))]
pub struct Time(pub Duration);

/// Such as "256MiB" or "1GiB", or a number of MiB.
#[derive(Debug, Clone, Copy, JsonSchema)]
#[schemars(with = "f64", extend("type" = ["string", "number"]))]
pub struct Size(pub u64);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Quantity("a time, such as \"1s\"", units::parse_time)).map(Self)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Quantity("a size, such as \"256MiB\"", units::parse_size)).map(Self)
    }
}

/// Reads a number, or text with a unit. The second line of its error is the remedy.
struct Quantity<T>(&'static str, fn(&str) -> Result<T, String>);

impl<T> de::Visitor<'_> for Quantity<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.1(text)
            .map_err(|remedy| E::custom(format!("{text:?} is not a usable limit\n{remedy}")))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }
}
