//! An assignment: its problems, when they are due, and what it costs to be late.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::units::Points;

/// What `judge.toml` says of the whole term.
#[derive(Debug, Clone, Default)]
pub struct Schedule {
    pub roster: Option<PathBuf>,
    pub extensions: Option<PathBuf>,
    pub date_order: Option<DateOrder>,
    /// In the order in which they are written.
    pub assignments: Vec<Assignment>,
    /// By the id of the assignment.
    pub files: BTreeMap<String, AssignmentFiles>,
    pub drop_lowest: usize,
}

/// What `grade` reads for an assignment without being told.
#[derive(Debug, Clone, Default)]
pub struct AssignmentFiles {
    pub source: Option<PathBuf>,
    pub roster: Option<PathBuf>,
    pub gradebook: Option<PathBuf>,
    pub times: Option<PathBuf>,
    pub marks: Vec<PathBuf>,
}

impl Schedule {
    /// Every table and download that it names.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let of_assignments = self.files.values().flat_map(|it| {
            [&it.source, &it.roster, &it.gradebook, &it.times]
                .into_iter()
                .flatten()
                .chain(&it.marks)
        });
        self.roster.iter().chain(&self.extensions).chain(of_assignments)
    }

    pub fn files_of(&self, assignment: Option<&str>) -> &AssignmentFiles {
        static NONE: AssignmentFiles = AssignmentFiles {
            source: None,
            roster: None,
            gradebook: None,
            times: None,
            marks: Vec::new(),
        };
        assignment.and_then(|id| self.files.get(id)).unwrap_or(&NONE)
    }
}

/// Whether a table's 10/11/2026 is in October or in November.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum DateOrder {
    #[serde(rename = "month/day")]
    MonthFirst,
    #[serde(rename = "day/month")]
    DayFirst,
}

// A report holds this whole, so that `merge` needs no course.
/// Problems that are handed in together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    pub id: String,
    pub problems: Vec<String>,
    /// The course's zone. Without one, times are read off a clock that never changes, as if in UTC.
    pub timezone: Option<String>,
    #[schemars(with = "Option<String>")]
    pub due: Option<Timestamp>,
    pub late: Option<LatePolicy>,
    pub weight: f64,
    /// The late days that each student has for nothing, in the whole term.
    pub free_days: u32,
    /// The assignments that are due before it, and on which free days are spent first.
    pub earlier: Vec<String>,
}

// What late work costs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LatePolicy {
    pub per_day: Rate,
    /// The end of each day is put off by this much.
    pub grace_seconds: u32,
    /// Work that is later than this earns nothing.
    pub max_days: Option<u32>,
}

// The cost of one late day.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rate {
    /// A percentage of the possible points.
    Percent(f64),
    Points(f64),
}

impl Rate {
    pub fn cost(self, days: u32, possible: Points) -> Points {
        let per_day = match self {
            Self::Percent(percent) => possible.get() * percent / 100.0,
            Self::Points(points) => points,
        };
        Points::round(per_day * f64::from(days))
    }

    pub fn is_free(self) -> bool {
        matches!(self, Self::Percent(0.0) | Self::Points(0.0))
    }
}

impl Assignment {
    pub fn zone(&self) -> TimeZone {
        self.timezone.as_ref().and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC)
    }

    /// How many calendar days have started between `due` and `submitted`. Each ends at the due
    /// time on the course's clocks, so one may have 23 or 25 hours.
    pub fn days_late(&self, due: Timestamp, submitted: Timestamp) -> u32 {
        let grace = SignedDuration::from_secs(self.late.map_or(0, |it| it.grace_seconds).into());
        let start = due.to_zoned_datetime(self.zone());
        let is_enough = |days: &u32| {
            let end = Span::new().try_days(*days).and_then(|days| start.checked_add(days));
            end.ok().is_none_or(|end| submitted.duration_since(end.timestamp()) <= grace)
        };
        // No change of the clocks has moved them by more than a day.
        let whole_days = (submitted.duration_since(due) - grace).as_hours() / 24;
        let at_least = u32::try_from(whole_days - 1).unwrap_or(0);
        (at_least..).find(is_enough).unwrap_or(at_least)
    }

    /// Whether work that is this many days late earns nothing.
    pub fn is_too_late(&self, days: u32) -> bool {
        self.late.and_then(|it| it.max_days).is_some_and(|most| days > most)
    }

    /// Such as `Sat 2026-10-10 23:59 EDT`.
    pub fn show(&self, time: Timestamp) -> String {
        let time = time.to_zoned_datetime(self.zone());
        let seconds = if time.second() == 0 { "" } else { ":%S" };
        let zone = if self.timezone.is_some() { " %Z" } else { "" };
        time.strftime(&format!("%a %F %H:%M{seconds}{zone}")).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(due: &str, submitted: &str, grace_seconds: u32) -> u32 {
        let assignment = Assignment {
            id: String::new(),
            problems: Vec::new(),
            timezone: Some("America/New_York".into()),
            due: None,
            late: Some(LatePolicy { per_day: Rate::Percent(10.0), grace_seconds, max_days: None }),
            weight: 1.0,
            free_days: 0,
            earlier: Vec::new(),
        };
        assignment.days_late(due.parse().unwrap(), submitted.parse().unwrap())
    }

    #[test]
    fn a_day_ends_at_the_due_time_also_when_the_clocks_change() {
        // This Sunday has 25 hours.
        assert_eq!(days("2026-10-31T23:59-04", "2026-11-01T23:59-05", 0), 1);
        assert_eq!(days("2026-10-31T23:59-04", "2026-11-01T23:59:01-05", 0), 2);
        // This one has 23.
        assert_eq!(days("2026-03-07T23:59-05", "2026-03-08T23:59-04", 0), 1);
        assert_eq!(days("2026-03-07T23:59-05", "2026-03-09T00:30-04", 0), 2);
        assert_eq!(days("2026-03-07T23:59-05", "2027-03-07T23:59-05", 0), 365);
    }

    #[test]
    fn grace_puts_off_the_end_of_every_day() {
        for (submitted, expected) in [
            ("2025-01-01T00:00:00", 0),
            ("2026-10-11T00:14:00", 0),
            ("2026-10-11T00:14:01", 1),
            ("2026-10-12T00:14:00", 1),
            ("2026-10-12T00:14:01", 2),
        ] {
            let days = days("2026-10-10T23:59-04", &format!("{submitted}-04"), 15 * 60);
            assert_eq!(days, expected, "{submitted}");
        }
    }
}
