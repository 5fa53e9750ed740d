//! Phrases and sums that several writers share. What they return is raw text.

use std::time::Duration;

use crate::results::{
    AppliedLimits, CaseResult, Detail, Grade, ProgramResult, Report, SourceLine, StudentInfo,
};
use crate::text::{capitalised, count, list};
use crate::units::{KIB, Points, show_size, show_time};
use crate::verdict::Verdict;

pub const NOT_A_ZERO: &str = "The judge could not finish, so there is no score yet. This is not a \
    zero: show this to your instructor.";
pub const UNSETTLED: &str = "This is not a zero: there is no score until it is settled.";
pub const HIDDEN_CASE: &str = "A hidden case shows its name and its verdict, and nothing else.";
pub const ANSWER: &str = "Reference answer";
pub const OTHER_ANSWERS: &str = "other answers may be right too";
pub const NOT_SHRUNK: &str = "No failing input was found that is smaller than the one shown.";
pub const WARNINGS: &str = "Warnings, which change no score";

/// The points of several results together.
#[derive(Debug, Clone, Copy)]
pub struct Total {
    /// The sum, or `None` where any result has no score.
    pub score: Option<Points>,
    pub max_score: Points,
    pub unassessed: Points,
    pub manual: Points,
    /// `JE` if any result has it, or else the first failure, or else `AC`.
    pub verdict: Verdict,
}

impl Total {
    pub fn of(results: &[ProgramResult]) -> Self {
        let verdicts = || results.iter().map(|result| result.verdict);
        let judge_error = verdicts().find(|&verdict| verdict == Verdict::Je);
        let failure = verdicts().find(|verdict| verdict.is_failure());
        Self {
            score: results.iter().map(|result| result.score).sum(),
            max_score: results.iter().map(|result| result.max_score).sum(),
            unassessed: results.iter().map(|result| result.unassessed).sum(),
            manual: results.iter().filter_map(|result| result.manual).sum(),
            verdict: judge_error.or(failure).unwrap_or(Verdict::Ac),
        }
    }

    pub fn points(&self) -> String {
        points(self.score, self.max_score)
    }

    /// Sentences on what the total lacks: a score, or the points of cases that were not run.
    pub fn caveats(&self) -> impl Iterator<Item = String> + use<> {
        let no_score = self.score.is_none().then(|| NOT_A_ZERO.to_owned());
        no_score.into_iter().chain(unassessed(self.unassessed, self.manual))
    }
}

/// A sentence on the points that are outside the maximum, where there are any.
pub fn unassessed(points: Points, manual: Points) -> Option<String> {
    let why = match manual {
        _ if manual == Points::ZERO => {
            "their cases count in the grade, but were not run here".to_owned()
        }
        _ if manual >= points => "they are marked by hand".to_owned(),
        _ => format!("{manual} are marked by hand, and the cases of the rest were not run here"),
    };
    (points > Points::ZERO).then(|| format!("{points} points are unassessed: {why}."))
}

pub fn title(report: &Report) -> &str {
    report.title.as_deref().unwrap_or("Results")
}

/// The course's title, and the assignment where there is one.
pub fn heading(report: &Report) -> String {
    match (&report.title, &report.assignment) {
        (Some(course), Some(assignment)) => format!("{course}: {}", assignment.id),
        (None, Some(assignment)) => assignment.id.clone(),
        (_, None) => title(report).into(),
    }
}

/// A student's total, such as `30/40`, `no score` or `excused`.
pub fn grade(grade: Grade) -> String {
    if grade.excused { "excused".into() } else { points(grade.total, grade.possible) }
}

/// The same for one program.
pub fn score(result: &ProgramResult) -> String {
    if result.excused { "excused".into() } else { points(result.score, result.max_score) }
}

pub fn student_name(student: &StudentInfo) -> &str {
    student.identity.names.first().unwrap_or(&student.id)
}

/// `30/40`, or `no score`.
pub fn points(score: Option<Points>, max_score: Points) -> String {
    score.map_or("no score".into(), |score| format!("{score}/{max_score}"))
}

pub fn score_or_blank(score: Option<Points>) -> String {
    score.map(|score| score.to_string()).unwrap_or_default()
}

/// A verdict at the start of a sentence: `Wrong answer`.
pub fn verdict(verdict: Verdict) -> String {
    capitalised(verdict.description())
}

/// `3 of 10 cases passed`.
pub fn passed<'a>(cases: impl IntoIterator<Item = &'a CaseResult>) -> String {
    let verdicts: Vec<_> = cases.into_iter().map(|case| case.verdict).collect();
    let passed = verdicts.iter().filter(|&&verdict| verdict == Verdict::Ac).count();
    format!("{passed} of {} passed", count(verdicts.len(), "case"))
}

/// `Wrong answer, 3 of 10 cases passed`.
pub fn outcome(result: &ProgramResult) -> String {
    let verdict = verdict(result.verdict);
    if result.cases.is_empty() { verdict } else { format!("{verdict}, {}", passed(&result.cases)) }
}

/// `maze: Wrong answer, 3 of 10 cases passed (30/100)`.
pub fn headline(result: &ProgramResult) -> String {
    format!("{}: {} ({})", result.problem, outcome(result), score(result))
}

/// One line on a case that did not pass.
pub fn reason(case: &CaseResult) -> String {
    let verdict = verdict(case.verdict);
    match case.summary_line() {
        Some(summary) => format!("{verdict}: {summary}"),
        None if case.hidden => format!("{verdict} (hidden case)"),
        None => verdict,
    }
}

/// `basic/3: Wrong answer: ...`, for a list of cases that did not pass.
pub fn named_reason(case: &CaseResult) -> String {
    format!("{}: {}", case.name, reason(case))
}

/// A sentence saying that a score is the instructor's decision. Their note on it is private.
pub fn adjusted(result: &ProgramResult) -> Option<String> {
    let (judged, score) = (result.adjustment.as_ref()?.judged, result.score?);
    let instead = judged.map(|judged| format!(", in place of {judged}")).unwrap_or_default();
    Some(format!("The instructor set this score to {score}{instead}."))
}

/// A word for a table's cell whose score is not simply what the program earned.
pub fn score_tag(result: &ProgramResult) -> Option<&'static str> {
    let marks = [
        (result.excused, "excused"),
        (!result.unmarked().is_empty(), "unmarked"),
        (result.adjustment.is_some(), "adjusted"),
        (result.luck().is_some() && result.verdict == Verdict::Ac, "by luck"),
    ];
    marks.into_iter().find_map(|(applies, word)| applies.then_some(word))
}

/// What the instructor is told of a program that passes by luck.
pub fn luck(result: &ProgramResult) -> Option<String> {
    let place = result.luck()?.source.as_ref().map(|it| format!(" ({})", location(it)));
    let place = place.unwrap_or_default();
    let which = if result.verdict == Verdict::Ac { "" } else { " some cases" };
    Some(format!("passes{which} by luck, as it reads an unset variable{place}; the score stands"))
}

/// What the instructor is told about a student's submission as a whole.
pub fn student_notes(student: &StudentInfo) -> Vec<String> {
    let StudentInfo { notes, unmatched, .. } = student;
    let unmatched = (!unmatched.is_empty()).then(|| format!("not judged: {}", list(unmatched)));
    notes.iter().cloned().chain(unmatched).collect()
}

/// The title and the text of what a case started, where that is more than the program.
pub fn start(detail: &Detail) -> Option<(&'static str, &str)> {
    let command = detail.command.as_deref().map(|command| ("Command", command));
    detail.call.as_deref().map(|call| ("Call", call)).or(command)
}

/// The lines of a unit test and of its helper, each with their title.
pub fn test_lines(detail: &Detail) -> impl Iterator<Item = (&SourceLine, &'static str)> {
    detail.test.iter().zip(["The test", "Its helper"])
}

/// An empty input is worth showing only where the case consists of nothing else.
pub fn shows_input(detail: &Detail) -> bool {
    detail.input.bytes > 0 || (start(detail).is_none() && detail.test.is_empty())
}

/// The title above a case's input, which in an interactive problem the program never sees.
pub fn input_title(detail: &Detail) -> &'static str {
    if detail.dialogue.as_ref().is_some_and(|it| !it.is_terminal) {
        "The judge's input"
    } else {
        "Input"
    }
}

/// `maze.c:10:6`.
pub fn location(source: &SourceLine) -> String {
    let column = source.column.map(|column| format!(":{column}")).unwrap_or_default();
    format!("{}:{}{column}", source.file, source.line)
}

/// The line that is meant, without its neighbours.
pub fn line_alone(source: &SourceLine) -> SourceLine {
    let mut alone = source.clone();
    alone.context.retain(|(number, _)| *number == source.line);
    alone
}

pub fn time(ms: f64) -> String {
    show_time(Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default())
}

pub fn memory(kib: u64) -> String {
    show_size(kib.saturating_mul(KIB))
}

pub fn limits(limits: AppliedLimits) -> String {
    let mut cpu = format!("{} of CPU time", time(limits.cpu_ms));
    if limits.time_factor != 1.0 {
        let base = time(limits.cpu_ms / limits.time_factor);
        cpu += &format!(" ({base} × time factor {})", Points::round(limits.time_factor));
    }
    format!("Limits: {cpu}, {} of memory", memory(limits.memory_kib))
}

/// What to try for a program that fails only on hidden cases.
pub fn hidden_advice(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Tle => "Time your program on the largest input that the statement allows.",
        Verdict::Mle => "Try your program on the largest input that the statement allows.",
        Verdict::Ce => {
            "A hidden test does not compile with your code. Check that you define all that the \
             statement names, with the types that it gives."
        }
        Verdict::Ole => "Look for a loop that prints and may never end, or for debugging output.",
        Verdict::Re => {
            "Try the largest and the smallest inputs that the statement allows: look for an index \
             out of range, a division by zero, or recursion that goes too deep."
        }
        _ => {
            "Read the statement again for what the visible cases leave out: the smallest and the \
             largest inputs, ties and repeats, and numbers too large for their type."
        }
    }
}
