//! `problem.toml` as it is written, before it is checked.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::Deserialize;
use serde::de::{self, Deserializer};
use toml::Spanned;

use super::{Limits, Scoring};
use crate::check::{Mode, Protocol};
use crate::units;
use crate::verdict::Verdict;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    pub name: Option<String>,
    pub points: Option<Spanned<Amount>>,
    pub withheld: Option<Spanned<Amount>>,
    pub languages: Option<Spanned<Vec<Spanned<String>>>>,
    pub limits: LimitsSpec,
    pub check: CheckSpec,
    pub io: IoSpec,
    pub group: Vec<GroupSpec>,
    pub solutions: BTreeMap<Spanned<String>, Verdict>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitsSpec {
    time: Option<Time>,
    wall: Option<Time>,
    memory: Option<Size>,
    output: Option<Size>,
}

impl LimitsSpec {
    pub fn over(&self, mut limits: Limits) -> Limits {
        if let Some(Time(time)) = self.time {
            limits.set_time(time);
        }
        limits.wall = self.wall.map(|Time(wall)| wall).or(limits.wall);
        limits.memory = self.memory.map_or(limits.memory, |Size(size)| size);
        limits.output = self.output.map_or(limits.output, |Size(size)| size);
        limits
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckSpec {
    pub mode: Option<Spanned<Mode>>,
    pub ignore_case: Option<Spanned<bool>>,
    pub tolerance: Option<Spanned<Amount>>,
    pub program: Option<Spanned<String>>,
    pub protocol: Option<Spanned<Protocol>>,
    pub interactive: Option<Spanned<bool>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IoSpec {
    pub input: Option<Spanned<String>>,
    pub output: Option<Spanned<String>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupSpec {
    pub name: Spanned<String>,
    pub points: Option<Amount>,
    #[serde(default)]
    pub scoring: Scoring,
    #[serde(default)]
    pub requires: Vec<Spanned<String>>,
    pub hidden: Option<bool>,
    pub withheld: Option<Spanned<Amount>>,
}

/// A finite number that is not negative.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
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

#[derive(Debug, Clone, Copy)]
struct Time(Duration);

#[derive(Debug, Clone, Copy)]
struct Size(u64);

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
