//! Sentences on how marks and lateness make a score, which are the same wherever they are shown.

use std::time::Duration;

use super::wording;
use crate::model::{Assignment, Rate};
use crate::results::{
    Decision, Grade, Lateness, Mark, ProgramResult, Report, StudentInfo, Summand,
};
use crate::text::{count, list};
use crate::units::Points;

/// `+2` or `-2`.
fn signed(points: Points) -> String {
    format!("{}{points}", if points < Points::ZERO { "" } else { "+" })
}

/// What a mark does, such as `design: 8/10` or `-2`. It is empty for a plain comment.
pub fn effect(result: &ProgramResult, mark: &Mark) -> String {
    let group = result.groups.iter().find(|it| Some(&it.name) == mark.group.as_ref());
    let effect = mark.score.map(|decision| match (decision, group) {
        (Decision::Set(points), Some(group)) => format!("{points}/{}", group.max_score),
        (Decision::Set(points), None) => format!("set to {points}"),
        (Decision::Change(points), _) => signed(points),
        (Decision::Excuse, _) => "excused".into(),
    });
    Vec::from_iter(mark.group.clone().into_iter().chain(effect)).join(": ")
}

/// Where a comment points, such as `maze.c:14`.
pub fn place(result: &ProgramResult, mark: &Mark) -> Option<String> {
    let file = result.source_of(mark).map(|it| &it.name).or(mark.file.as_ref());
    match (file, mark.line) {
        (Some(file), Some(line)) => Some(format!("{file}:{line}")),
        (None, Some(line)) => Some(format!("line {line}")),
        (file, None) => file.filter(|_| mark.file.is_some()).cloned(),
    }
}

/// What a mark does and where it points, such as `-2 at maze.c:14`.
pub fn title(result: &ProgramResult, mark: &Mark) -> String {
    let effect = Some(effect(result, mark)).filter(|it| !it.is_empty());
    Vec::from_iter(effect.into_iter().chain(place(result, mark))).join(" at ")
}

/// How the marks make the problem's score, where they do.
pub fn problem(result: &ProgramResult) -> Option<String> {
    if result.excused {
        return Some("You are excused from this problem, so its score does not count.".into());
    }
    let summands = result.summands().unwrap_or_default();
    let waiting = Some(list(result.unmarked())).filter(|it| !it.is_empty());
    let waiting = waiting.map(|groups| format!("Not marked yet: {groups}."));
    if summands.len() < 2 {
        return waiting.or_else(|| wording::adjusted(result));
    }
    let term = |summand: &Summand| {
        let points = summand.points();
        let sign = if points < Points::ZERO { "-" } else { "+" };
        let size = Points::round(points.get().abs());
        match summand {
            Summand::Judged(_) => format!("{points} from the tests"),
            Summand::Set(_) => format!("{points} as the instructor has set it"),
            Summand::Group(name, _) => format!("{sign} {size} for {name}"),
            Summand::Change(_) => format!("{sign} {size}"),
        }
    };
    let (sum, score) = (summands.iter().map(Summand::points).sum::<Points>(), result.score?);
    let bound = if sum == score { String::new() } else { format!(", which counts as {score}") };
    let terms = Vec::from_iter(summands.iter().map(term)).join(" ");
    Some(format!(
        "Score: {terms} = {sum}{bound}.{}",
        waiting.map(|it| format!(" {it}")).unwrap_or_default()
    ))
}

/// For the student: how their problems make the total, with the time that was used.
pub fn total(report: &Report, student: &StudentInfo, results: &[ProgramResult]) -> Vec<String> {
    let (grade, mut sentences) = (Grade::of(report, student, results), Vec::new());
    if grade.excused {
        return vec![
            "You are excused from this work, so it counts neither for nor against you.".into(),
        ];
    }
    if let Some(earned) = grade.earned.filter(|_| results.iter().any(|it| it.excused)) {
        let counted = Grade::before_penalty(results.iter().filter(|it| !it.excused));
        let share = wording::points(counted.earned, counted.possible);
        let scaled = wording::points(Some(earned), grade.possible);
        sentences.push(format!(
            "Without what is excused there are {share} points, which count as {scaled}."
        ));
    }
    if grade.total.is_none() && results.iter().any(|it| !it.unmarked().is_empty()) {
        sentences.push("There is no total yet, as some of this is still to be marked.".into());
    }
    match report.assignment.as_ref().zip(student.lateness.as_ref()) {
        Some((assignment, lateness)) => sentences.extend(deadline(assignment, lateness, grade)),
        None => sentences.extend(student.late.then(|| "This work was handed in late.".into())),
    }
    sentences
}

/// The time that was used, the days that it makes, and what they cost.
pub fn deadline(assignment: &Assignment, lateness: &Lateness, grade: Grade) -> Vec<String> {
    let Some(due) = lateness.due(assignment) else { return Vec::new() };
    let own = if Some(due) == assignment.due { "" } else { ", by an extension" };
    let due = format!("It was due {}{own}.", assignment.show(due));
    let came = match lateness.submitted.map(|time| submitted(assignment, lateness, time)) {
        Some(time) => format!("This was handed in {time}."),
        None if lateness.marked_late => "This work is marked as late.".into(),
        None => return Vec::new(),
    };
    let verdict = match (lateness.days, grade.penalty) {
        (None, None) => {
            " There is no total until your instructor has settled how late it is.".into()
        }
        (None, _) => String::new(),
        (Some(0), _) => " That is on time.".into(),
        (Some(days), _) => {
            let grace = assignment.late.map(|it| it.grace_seconds).filter(|&it| it > 0);
            let grace = grace.map(|it| humantime::format_duration(Duration::from_secs(it.into())));
            let grace = grace.map(|it| format!(" after {it} of grace")).unwrap_or_default();
            format!(" That is {} late, counting each started day{grace}.", in_days(days))
        }
    };
    [vec![format!("{came} {due}{verdict}")], cost(assignment, lateness, grade)].concat()
}

/// What the late days cost, in free days and in points.
fn cost(assignment: &Assignment, lateness: &Lateness, grade: Grade) -> Vec<String> {
    let (Some(days @ 1..), Some(policy)) = (lateness.days, assignment.late) else {
        return Vec::new();
    };
    if let Some(most) = policy.max_days.filter(|_| assignment.is_too_late(days)) {
        let limit = match most {
            0 => "Late work".into(),
            _ => format!("Work that is over {} late", in_days(most)),
        };
        return vec![format!("{limit} earns nothing, so the total is 0.")];
    }
    let mut sentences = Vec::new();
    if lateness.free_days > 0 {
        let used = count(lateness.free_days as usize, "free day");
        let (left, all) = (lateness.free_days_before - lateness.free_days, assignment.free_days);
        sentences.push(format!("This uses {used}, which leaves {left} of the term's {all}."));
    }
    if let Some(penalty) = grade.penalty.filter(|&it| it > Points::ZERO && grade.may_earn()) {
        let rate = match policy.per_day {
            Rate::Percent(percent) => format!("{percent}% of {} points", grade.possible),
            Rate::Points(points) => format!("{points} points"),
        };
        let total = grade.earned.zip(grade.total).map(|(earned, total)| match earned - penalty {
            rest if rest == total => format!(" Total: {earned} - {penalty} = {total}."),
            _ => format!(" Total: {earned} - {penalty}, which counts as 0."),
        });
        let days = in_days(days - lateness.free_days);
        sentences.push(format!(
            "Late penalty: {days} × {rate} = {penalty}.{}",
            total.unwrap_or_default()
        ));
    }
    sentences
}

fn in_days(days: u32) -> String {
    count(days as usize, "day")
}

fn submitted(assignment: &Assignment, lateness: &Lateness, time: jiff::Timestamp) -> String {
    match lateness.is_day_only {
        true => time.to_zoned_datetime(assignment.zone()).strftime("%a %F").to_string(),
        false => assignment.show(time),
    }
}

/// For a table: `late`, or `2 days late` where the days are known.
pub fn late_label(student: &StudentInfo) -> Option<String> {
    let days = student.lateness.as_ref().and_then(|it| it.days);
    student.late.then(|| days.map_or("late".into(), |days| format!("{} late", in_days(days))))
}

/// For the staff: what lateness has cost, such as `2 days late, 1 free: -10`.
pub fn late_note(student: &StudentInfo, grade: Grade) -> Option<String> {
    let lateness = student.lateness.as_ref().filter(|it| it.days.is_some())?;
    let free = Some(lateness.free_days).filter(|&days| days > 0).map(|it| format!(", {it} free"));
    // A penalty takes no more than was earned.
    let taken = grade.earned.zip(grade.total).map(|(earned, total)| earned - total);
    let cost = taken.or(grade.penalty).filter(|&it| it > Points::ZERO).map(|it| format!(": -{it}"));
    Some(late_label(student)? + &free.unwrap_or_default() + &cost.unwrap_or_default())
}

/// For the staff: what the student's total waits for besides a `JE`, and what to do.
pub fn awaited(report: &Report, student: &StudentInfo, results: &[ProgramResult]) -> Vec<String> {
    let grade = Grade::of(report, student, results);
    let unmarked = results.iter().filter(|it| !grade.is_settled() && !it.unmarked().is_empty());
    let unmarked =
        unmarked.map(|it| format!("{}: no mark for {}", it.problem, list(it.unmarked())));
    let known = report.assignment.as_ref().zip(student.lateness.as_ref());
    let lateness = known.filter(|_| grade.penalty.is_none()).map(|(assignment, lateness)| {
        let show = |time| submitted(assignment, lateness, time);
        match (lateness.submitted.map(show), lateness.first_attempt.map(show)) {
            (None, _) => "late by an unknown time: give it with --times".into(),
            (Some(last), Some(first)) => format!(
                "the attempt of {last} is too late to count, and that of {first} is not: take the \
                 late one out of the download, or give the time that is to count with --times"
            ),
            (Some(day), None) => {
                format!("how late it is depends on the time of day on {day}: give that in --times")
            }
        }
    });
    unmarked.chain(lateness).collect()
}
