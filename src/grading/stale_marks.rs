//! Finds the marks that may no longer mean what their marker meant.

use super::earlier::EarlierReport;
use crate::results::{Decision, Mark, MarkedWork, ProgramResult, Report};
use crate::text;
use crate::units::Points;

/// A score of up to this share of the maximum may be a bonus from which a spreadsheet took the plus.
const SUSPECT_SHARE: f64 = 0.2;

/// A warning, if `report` has marks from the form of the results `marked`, which are about other work.
/// An excuse, or a mark for someone who is absent twice, shows that in no other way.
pub fn of_other_work(report: &Report, marked: &EarlierReport) -> Option<String> {
    let shared = marked.shared_problems(report);
    let mut results = report.results.iter().filter(|it| !it.marks.is_empty());
    results.any(|it| !shared.contains(&&it.problem)).then(|| {
        format!(
            "the form of marks was made for other work, of {}: remove the rows that are not about this",
            marked.describe()
        )
    })
}

/// Records on what work each mark was given: that of the `earlier` results, which its marker saw.
/// `behind_form` are the kept results that the form was filled in for, if it has outlasted them.
pub fn record_work(
    report: &mut Report,
    earlier: Option<&EarlierReport>,
    behind_form: Option<&EarlierReport>,
    reads_form: bool,
) {
    let mut seen = earlier.map(|it| it.marked_work(report, reads_form)).unwrap_or_default();
    seen.extend(behind_form.into_iter().flat_map(|it| it.marked_work(report, true)));
    for result in report.results.iter_mut().filter(|it| !it.marks.is_empty()) {
        let now =
            MarkedWork { judged: result.judged_score(), fingerprint: result.fingerprint.clone() };
        let key = (result.student.as_deref().unwrap_or_default(), result.problem.as_str());
        let (old_marks, before) = seen.get(&key).cloned().unwrap_or((&[], None));
        for mark in &mut result.marks {
            let kept =
                old_marks.iter().find(|old| old.repeats(mark)).and_then(|it| it.given_on.clone());
            mark.given_on = kept.or(before.clone()).or(Some(now.clone()));
        }
    }
}

/// A warning for each kind of doubt, with the rows that it is about.
pub fn warnings(report: &Report) -> Vec<String> {
    let doubts: [(Doubt, &str); 6] = [
        (
            moved_score,
            "the judged score has moved under a mark that sets it; if the mark still holds, change its note",
        ),
        (
            changed_program,
            "the program has changed since it was marked; if the mark still holds, change its note",
        ),
        (
            lost_place,
            "a comment's file or line is not in the program, so it is shown apart from the code",
        ),
        (overruled, "a group's mark does not count, as the whole problem is set or excused"),
        (capped, "a change would take the score above its maximum, at which it stays"),
        (
            lost_plus,
            "a mark sets a small score in place of a higher one; if it is a bonus, write `add 5`, since a spreadsheet drops the plus of +5",
        ),
    ];
    let marks = || report.results.iter().flat_map(|it| it.marks.iter().map(move |mark| (it, mark)));
    let warning = |(doubt, message): (Doubt, &str)| {
        let row = |(result, mark): (&ProgramResult, &Mark)| {
            let (student, detail) = (result.student.as_ref()?, doubt(result, mark)?);
            Some(format!("{} ({student}, {}{detail})", mark.row, result.problem))
        };
        let rows = text::list(marks().filter_map(row));
        (!rows.is_empty()).then(|| format!("{message}: {rows}"))
    };
    doubts.into_iter().filter_map(warning).collect()
}

/// Gives the details that follow a doubtful mark's student and problem.
type Doubt = fn(&ProgramResult, &Mark) -> Option<String>;

fn moved_score(result: &ProgramResult, mark: &Mark) -> Option<String> {
    let is_manual = |name: &String| result.groups.iter().any(|it| it.manual && it.name == *name);
    let sets =
        matches!(mark.score, Some(Decision::Set(_))) && !mark.group.as_ref().is_some_and(is_manual);
    let (before, now) = (mark.given_on.as_ref()?.judged, result.judged_score());
    let show = |score: Option<Points>| score.map_or("no score".into(), |it| it.to_string());
    (sets && before != now && overruled(result, mark).is_none())
        .then(|| format!(": {} -> {}", show(before), show(now)))
}

fn changed_program(result: &ProgramResult, mark: &Mark) -> Option<String> {
    let (before, now) =
        mark.given_on.as_ref()?.fingerprint.as_ref().zip(result.fingerprint.as_ref())?;
    let is_told = mark.score == Some(Decision::Excuse) || moved_score(result, mark).is_some();
    (before != now && !(is_told && mark.line.is_none())).then(String::new)
}

fn lost_place(result: &ProgramResult, mark: &Mark) -> Option<String> {
    let is_lost = match result.source_of(mark) {
        Some(source) => mark.line.is_some() && result.place_of(mark).is_none() && !source.cut,
        None => mark.file.is_some() || mark.line.is_some(),
    };
    let files = text::list(
        result
            .sources
            .iter()
            .map(|it| format!("{} of {}", it.name, text::count(it.text.lines().count(), "line"))),
    );
    is_lost.then(|| if files.is_empty() { files } else { format!(", which has {files}") })
}

fn overruled(result: &ProgramResult, mark: &Mark) -> Option<String> {
    let is_settled = result.excused || Mark::set_by(&result.marks, None).is_some();
    (is_settled && mark.group.is_some() && mark.score.is_some()).then(String::new)
}

fn capped(result: &ProgramResult, mark: &Mark) -> Option<String> {
    let is_bonus = matches!(mark.score, Some(Decision::Change(points)) if points > Points::ZERO);
    let sum: Points = result.summands().filter(|_| is_bonus)?.iter().map(|it| it.points()).sum();
    (sum > result.max_score && result.unmarked().is_empty()).then(|| format!(": {sum}"))
}

fn lost_plus(result: &ProgramResult, mark: &Mark) -> Option<String> {
    let Some(Decision::Set(points)) = mark.score.filter(|_| mark.group.is_none()) else {
        return None;
    };
    let judged = result.judged_score()?;
    (points > Points::ZERO
        && points < judged
        && points.get() <= SUSPECT_SHARE * result.max_score.get())
    .then(|| format!(": {points} for {judged}"))
}
