//! Reads a date and a time as a spreadsheet, an LMS or a person spells them.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time, date};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::date_words::{is_filler, month};
use super::sheet::number;
use crate::model::{Assignment, DateOrder};

/// A spreadsheet keeps a date as the days since this one. These counts are from 1982 to 2118.
const SERIAL_START: Date = date(1899, 12, 30);
const SERIAL_DAYS: std::ops::Range<f64> = 30_000.0..80_000.0;
/// These counts of seconds since 1970 are from 2001 to 2096.
const UNIX_SECONDS: std::ops::Range<f64> = 1e9..4e9;

/// A time of day, which has minutes, or an `h`, or says which half of the day it is in.
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let half = r"\s*([ap])\.?\s?m\b\.?";
    let with_minutes = format!(
        r"([0-9][0-9]?)(?::|\s?h\s?)([0-9][0-9])(?::([0-9][0-9])(?:[.,][0-9]+)?)?(?:{half})?"
    );
    let dotted = format!(r"\s([0-9][0-9]?)(?:\.([0-9][0-9]))?(){half}");
    Regex::new(&format!("{with_minutes}|{dotted}")).expect("a valid pattern")
});
/// An offset from UTC or a zone's short name, after the time of day. Only the year may follow it.
static ZONE: LazyLock<Regex> = LazyLock::new(|| {
    let offset = r"(?:utc|gmt)?\s?([+-])([0-9][0-9]?)(?::?([0-9][0-9]))?(?:\s\(?[a-z ]+\)?)?";
    Regex::new(&format!(r"(?:^|\s)(?:{offset}|\(?(z|utc|[a-z]{{2,3}}t)\)?)(\s[0-9]{{4}})?$"))
        .expect("a valid pattern")
});

/// A date as it was written, which may lack a time of day and a zone.
#[derive(Debug, Clone, PartialEq)]
pub struct WrittenTime {
    pub date: Date,
    pub time: Option<Time>,
    zone: Zone,
}

#[derive(Debug, Clone, PartialEq)]
enum Zone {
    Course,
    Offset(Offset),
    /// Such as `edt`. Several zones share these, so only the course's own is known.
    Named(String),
}

/// What is wrong with a date, to follow it in a message, and the remedy.
pub type DateFault = (String, String);

/// The order that the dates of one column prove, as 13/10/2026 does, unless they prove both.
pub fn proven_order<'a>(cells: impl Iterator<Item = &'a str>) -> Option<DateOrder> {
    let orders = [DateOrder::MonthFirst, DateOrder::DayFirst];
    let mut proven = cells.filter_map(|cell| match orders.map(|it| parse(cell, it).is_some()) {
        [true, false] => Some(orders[0]),
        [false, true] => Some(orders[1]),
        _ => None,
    });
    proven.next().filter(|first| proven.all(|it| it == *first))
}

impl WrittenTime {
    /// Reads `cell`. One that could mean two days is a fault, unless the `order` is known.
    pub fn read(cell: &str, order: Option<DateOrder>) -> Result<Self, DateFault> {
        let usage = "write it as 2026-10-10 23:59";
        let misordered =
            |part| (format!("has the {part} first, against `date_order`"), usage.into());
        match [DateOrder::MonthFirst, DateOrder::DayFirst].map(|it| parse(cell, it)) {
            [Some(one), Some(other)] if one != other => match order {
                Some(order) => Ok(if order == DateOrder::MonthFirst { one } else { other }),
                None => {
                    let [first, second] = [&one, &other].map(|it| it.date.strftime("%-d %B %Y"));
                    let hint = format!(
                        "write the year first, as in {}, or put date_order = \"month/day\" or \
                         \"day/month\" at the top of judge.toml",
                        one.date
                    );
                    Err((format!("is ambiguous: it could mean {first} or {second}"), hint))
                }
            },
            [Some(_), None] if order == Some(DateOrder::DayFirst) => Err(misordered("month")),
            [None, Some(_)] if order == Some(DateOrder::MonthFirst) => Err(misordered("day")),
            [Some(only), _] | [_, Some(only)] => Ok(only),
            _ => Err(("is not a date with a day, a month and a year".into(), usage.into())),
        }
    }

    pub fn local(time: DateTime) -> Self {
        Self { date: time.date(), time: Some(time.time()), zone: Zone::Course }
    }

    /// The moment that it means in the course of `assignment`, at `default` if it has no time of
    /// day. Where the clocks show a time twice, the first is meant.
    pub fn resolve(&self, assignment: &Assignment, default: Time) -> Result<Timestamp, DateFault> {
        let local = self.date.to_datetime(self.time.unwrap_or(default));
        if self.zone != Zone::Course && assignment.timezone.is_none() {
            let hint =
                "put a line such as timezone = \"America/New_York\" at the top of judge.toml";
            return Err(("names a zone, but the course has none".into(), hint.into()));
        }
        let zone = match self.zone {
            Zone::Offset(offset) => TimeZone::fixed(offset),
            _ => assignment.zone(),
        };
        let shown = zone.to_ambiguous_timestamp(local);
        let is_meant = |time: &Timestamp| match &self.zone {
            Zone::Named(name) => {
                zone.to_offset_info(*time).abbreviation().eq_ignore_ascii_case(name)
            }
            _ => true,
        };
        [shown.compatible(), shown.later()].into_iter().flatten().find(is_meant).ok_or_else(|| {
            let hint = "write an offset, as in 2026-10-10 23:59 -07:00";
            ("is not in the course's time zone".into(), hint.into())
        })
    }
}

fn parse(cell: &str, order: DateOrder) -> Option<WrittenTime> {
    let text: String = cell.trim().nfkc().flat_map(char::to_lowercase).collect();
    if let Some(counted) = number(&text).and_then(from_count) {
        return Some(counted);
    }
    let Some(clock) = CLOCK.captures(&text) else {
        return Some(WrittenTime { date: day(&text, order)?, time: None, zone: Zone::Course });
    };
    // The pattern has two forms, each with an hour, a minute, a second and a half of the day.
    let part =
        |index: usize| clock.get(index).or(clock.get(index + 4)).map_or("", |it| it.as_str());
    let [hour, minute, second] = [1, 2, 3].map(|index| part(index).parse::<i8>().unwrap_or(0));
    let hour = match part(4) {
        "" => hour,
        "p" if hour > 12 => hour,
        _ if hour > 12 => return None,
        half => hour % 12 + if half == "p" { 12 } else { 0 },
    };
    let (before, after) = (&text[..clock.get(0)?.start()], &text[clock.get(0)?.end()..]);
    let (zone, after) = split_zone(after)?;
    // Words alone before the time may as well say which half of the day it is in.
    if before.contains(char::is_alphabetic) && !before.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let date = day(&format!("{before} {after}"), order)?;
    Some(match (hour, minute, second) {
        (24, 0, 0) => WrittenTime { date: date.tomorrow().ok()?, time: Some(Time::MIN), zone },
        _ => WrittenTime { date, time: Some(Time::new(hour, minute, second, 0).ok()?), zone },
    })
}

/// A spreadsheet's count of days, or a script's count of seconds.
fn from_count(count: f64) -> Option<WrittenTime> {
    if UNIX_SECONDS.contains(&count) {
        let time = Offset::UTC.to_datetime(Timestamp::from_second(count as i64).ok()?);
        return Some(WrittenTime { zone: Zone::Offset(Offset::UTC), ..WrittenTime::local(time) });
    }
    let seconds = SERIAL_DAYS.contains(&count).then(|| (count * 86_400.0).round() as i64)?;
    let time = DateTime::from(SERIAL_START).checked_add(SignedDuration::from_secs(seconds)).ok()?;
    let written = WrittenTime::local(time);
    Some(WrittenTime { time: written.time.filter(|_| count.fract() != 0.0), ..written })
}

/// The zone in `text`, and the rest of it.
fn split_zone(text: &str) -> Option<(Zone, String)> {
    let found =
        ZONE.captures(text).filter(|it| it.get(4).and_then(|it| month(it.as_str())).is_none());
    let Some(found) = found else { return Some((Zone::Course, text.into())) };
    let part = |index: usize| found.get(index).map_or("", |it| it.as_str());
    let [hours, minutes] = [2, 3].map(|index| part(index).parse::<i32>().unwrap_or(0));
    let seconds = (hours * 60 + minutes) * if part(1) == "-" { -60 } else { 60 };
    let zone = match part(4) {
        "" | "z" | "utc" | "gmt" => Zone::Offset(Offset::from_seconds(seconds).ok()?),
        name => Zone::Named(name.into()),
    };
    Some((zone, [&text[..found.get(0)?.start()], part(5)].concat()))
}

fn day(text: &str, order: DateOrder) -> Option<Date> {
    // A word before all else may be the day of the week. Any other might mean the afternoon.
    let (start, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let words = |part| str::split(part, |c: char| !c.is_alphabetic()).filter(|it| !is_filler(it));
    let is_weekday = |word: &&str| word.starts_with("星期") || word.starts_with('周');
    let named = match Vec::from_iter(words(rest).filter(|it| !is_weekday(it)))[..] {
        [] => words(start).next_back().and_then(month),
        [word] => Some(month(word)?),
        _ => return None,
    };
    let digits =
        Vec::from_iter(rest.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()));
    let (year, month, day) = match (named, &digits[..]) {
        (Some(month), &[year, day]) if year.len() == 4 => (year, month, day),
        (Some(month), &[day, year]) => (year, month, day),
        (_, &[year, month, day]) if year.len() == 4 => (year, month.parse().ok()?, day),
        // No country puts the month first where it writes dots.
        (_, &[day, month, year]) if order == DateOrder::DayFirst || rest.contains('.') => {
            (year, month.parse().ok()?, day)
        }
        (_, &[month, day, year]) => (year, month.parse().ok()?, day),
        _ => return None,
    };
    let year = match year.len() {
        2 => 2000 + year.parse::<i16>().ok()?,
        4 => year.parse().ok()?,
        _ => return None,
    };
    Date::new(year, month, day.parse().ok()?).ok().filter(|_| named.is_none_or(|it| it == month))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assignment() -> Assignment {
        let written = serde_json::json!({
            "id": "a", "problems": [], "timezone": "America/New_York", "weight": 1, "free_days": 0,
            "earlier": [],
        });
        serde_json::from_value(written).unwrap()
    }

    fn read(cell: &str) -> Result<String, String> {
        let assignment = assignment();
        let time = WrittenTime::read(cell, None).and_then(|it| it.resolve(&assignment, Time::MIN));
        time.map(|time| assignment.show(time)).map_err(|(fault, _)| fault)
    }

    #[test]
    fn one_moment_is_read_in_every_spelling() {
        for cell in [
            "2026-10-13T21:30:00",
            "2026-10-13 21:30",
            "2026/10/13 9:30 PM",
            "2026-10-14T01:30:00Z",
            "2026-10-14 01:30:00.123456000 Z",
            "2026-10-14 01:30 UTC",
            "2026-10-13T18:30:00.000-07:00",
            "2026-10-13 18:30:00 -0700",
            "2026-10-14 07:00+05:30",
            "2026-10-13 21:30 EDT",
            "10/13/2026 21:30",
            "10/13/26 9:30\u{202F}PM",
            "10/13/2026, 9:30:00 p.m.",
            "13/10/2026 21h30",
            "13.10.2026 21:30 Uhr",
            "13-Oct-26 21:30",
            "21:30 13-10-2026",
            "Oct 13, 2026 at 9:30pm",
            "October 13th 2026 9.30 pm",
            "Tuesday, 13 October 2026, 9:30 PM",
            "Tue Oct 13 18:30:00 2026 -0700",
            "Tue Oct 13 21:30:00 EDT 2026",
            "Tue Oct 13 2026 21:30:00 GMT-0400 (Eastern Daylight Time)",
            "Dienstag, 13. Oktober 2026, 21:30",
            "mar, 13 de octubre de 2026, 21:30",
            "terça-feira, 13 out. 2026, 21:30",
            "2026年10月13日 星期二 21:30",
            "46308.8958333333",
            "46308,8958333333",
            "1791941400",
        ] {
            assert_eq!(read(cell).as_deref(), Ok("Tue 2026-10-13 21:30 EDT"), "{cell}");
        }
        for (cell, expected) in [
            ("10/10/2026 12:05 AM", "Sat 2026-10-10 00:05 EDT"),
            ("10.11.2026 12 pm", "Tue 2026-11-10 12:00 EST"),
            ("2026-10-10 24:00", "Sun 2026-10-11 00:00 EDT"),
            ("2026-11-01 01:30", "Sun 2026-11-01 01:30 EDT"),
            ("2026-11-01 01:30 EST", "Sun 2026-11-01 01:30 EST"),
        ] {
            assert_eq!(read(cell).as_deref(), Ok(expected), "{cell}");
        }
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        assert!(read("10/11/2026").unwrap_err().contains("11 October 2026 or 10 November 2026"));
        for cell in [
            "",
            "late",
            "10 Oct",
            "3",
            "2026-02-30",
            "2026-10-13 25:00",
            "2026-10-13 21",
            "2026-10-13 13:00 am",
            "2026-10-13 21:30 PDT",
            "2026/10/13 下午 9:30",
            "13/13/2026",
            "下午 9:30 2026/10/13",
            "2026-10-13 9:30 evening",
        ] {
            assert!(read(cell).is_err(), "{cell}");
        }
    }

    #[test]
    fn a_column_proves_its_order_unless_it_proves_both() {
        let order = |cells: &[&str]| proven_order(cells.iter().copied());
        assert_eq!(order(&["10/11/26", "10/13/26", "2026-01-02"]), Some(DateOrder::MonthFirst));
        assert_eq!(order(&["13/10/26", "10/11/26"]), Some(DateOrder::DayFirst));
        assert_eq!(order(&["13/10/26", "10/13/26"]), None);
        assert_eq!(order(&["10/11/26", "13.10.26"]), None);
    }
}
