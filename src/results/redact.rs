//! The one place that decides what a student may not see: hidden cases, and what is the staff's.

use std::collections::HashSet;
use std::ops::Deref;
use std::path::{Component, Path};

use super::verification::{FindingKind, Verification};
use super::{CaseResult, CaseTexts, FurtherDetails, ProgramResult, Report, alike};
use crate::verdict::Verdict;

const FAULT: &str = "The judge or the problem had a fault. The course staff can see its cause.";
const REVIEW: &str = "Your instructor has to look at what was handed in before it gets a score.";
const UNCLEAR: &str = "It is not clear which program to judge. Hand in just one for this problem, \
    as source files, or ask the course staff, who can see the details.";
const UNTRIED: &str = "Hand in the source files themselves, under their usual endings and not \
    inside an archive.";
const FAULT_ON_CASE: &str = "the judge could not decide this case";
const WITHHELD: &str =
    "it may quote a hidden case; `judge verify` prints it, and --reveal adds it here";

/// What a student may see. It can be made only here, so a writer that takes one cannot be handed
/// a secret.
#[derive(Debug, Clone)]
pub struct Redacted<T>(T);

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl ProgramResult {
    /// Hidden cases keep their name and verdict alone, unless the user asked to `reveal` them.
    /// This is enough for whoever runs the judge, since they can read the problem's files.
    pub fn redact(mut self, reveal: bool) -> Redacted<Self> {
        for case in self.cases.iter_mut().filter(|_| !reveal) {
            if case.hidden {
                *case = CaseResult::bare(&case.name, case.verdict, true);
            }
            // A Kattis validator writes this for the staff, even on a sample.
            case.judge_message = None;
        }
        // Only the index of a class shows these, and `Report::redact` keeps them for it.
        self.further_details = None;
        self.shrunk.take_if(|shrunk| shrunk.failure.hidden && !reveal);
        // A hidden case may have chosen this name. Where none did, the message has it.
        self.missing_library.take_if(|_| !reveal);
        Redacted(self)
    }

    fn visible_further_details(&self) -> Option<FurtherDetails> {
        let visible = self.cases.iter().filter(|case| !case.hidden);
        let visible: HashSet<_> = visible.map(|case| &case.name).collect();
        let details = self.further_details.as_ref()?.unpack().ok()?;
        FurtherDetails::pack(details.into_iter().filter(|(name, _)| visible.contains(name)))
    }
}

impl Redacted<ProgramResult> {
    /// The result as it is sent to a student, without what is the staff's. The words of a fault may
    /// quote any of the problem's programs, so they are replaced whole and never searched.
    pub fn for_student(self) -> Self {
        let mut result = ProgramResult { further_details: None, ..self.0 };
        // A review's reason may name a classmate, quote a fault, or tell what each of several
        // programs earns on the hidden cases.
        match (result.verdict, result.is_review(), &result.student) {
            (Verdict::Je, false, _) => result.message = Some(FAULT.into()),
            (Verdict::Je, true, Some(_)) => result.message = Some(REVIEW.into()),
            (Verdict::Je, true, None) => {
                let advice = result.untried.as_ref().map(|why| format!("{why}. {UNTRIED}"));
                result.message = Some(advice.unwrap_or(UNCLEAR.into()));
            }
            _ => result.message.iter_mut().for_each(hide_home),
        }
        result.hint.iter_mut().for_each(|hint| hide_home(&mut hint.text));
        for warning in &mut result.warnings {
            hide_home(&mut warning.text);
            warning.source.iter_mut().for_each(|source| hide_home(&mut source.file));
        }
        result.adjustment.iter_mut().for_each(|adjustment| adjustment.note.clear());
        result.marks.retain(|mark| mark.score.is_some() || !mark.feedback.is_empty());
        for mark in &mut result.marks {
            (mark.note, mark.row, mark.given_on) = Default::default();
        }
        result.program = result.program.map(|label| own_part(&label, result.student.as_deref()));
        let shrunk = result.shrunk.iter_mut().map(|shrunk| &mut shrunk.failure);
        for case in result.cases.iter_mut().chain(shrunk) {
            if case.verdict == Verdict::Je {
                let summary = (!case.hidden).then(|| FAULT_ON_CASE.into());
                *case = CaseResult {
                    summary,
                    ..CaseResult::bare(&case.name, case.verdict, case.hidden)
                };
            }
            (case.cached, case.judge_message) = (None, None);
            case.summary.iter_mut().for_each(hide_home);
            case.hint.iter_mut().for_each(|hint| hide_home(&mut hint.text));
            if let Some(detail) = &mut case.detail {
                detail.input_path = None;
                let streams = detail.stderr.iter_mut().chain(&mut detail.output);
                let printed = streams.flat_map(|stream| &mut stream.lines);
                let exhibits = detail.mismatches.iter_mut().flat_map(|it| &mut it.exhibits);
                let quoted = exhibits.flat_map(|exhibit| &mut exhibit.text.lines);
                printed.chain(quoted).chain(&mut detail.notes).for_each(hide_home);
                let rows = detail.diff.iter_mut().flat_map(|diff| &mut diff.rows);
                rows.flat_map(|row| &mut row.output).for_each(|line| line.edit(hide_home));
                detail.mismatches.iter_mut().for_each(|it| hide_home(&mut it.summary));
            }
        }
        Self(result)
    }
}

/// A compiler, a stack trace or a line of usage names files that may be in the instructor's home.
fn hide_home(text: &mut String) {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    if let Some(home) = home {
        *text = text.replace(&*home.join("").to_string_lossy(), "~/");
    }
}

/// The part of a program's path that the student chose.
fn own_part(label: &str, student: Option<&str>) -> String {
    let is_inward = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    let below_own_folder = match student {
        Some(id) => label.rsplit_once(&format!("/{id}/")).map(|(_, below)| below),
        None => Path::new(label).components().all(is_inward).then_some(label),
    };
    below_own_folder.or(label.trim_end_matches('/').rsplit('/').next()).unwrap_or(label).to_owned()
}

impl Redacted<Report> {
    pub fn programs(&self) -> impl Iterator<Item = Redacted<ProgramResult>> {
        self.0.results.iter().cloned().map(Redacted)
    }

    /// One student's report as it is sent to them. Its warnings are about the course and the machine.
    pub fn for_student(&self) -> Self {
        let results = self.programs().map(|result| result.for_student().0).collect();
        let (warnings, failing_alike, case_texts) = (Vec::new(), None, CaseTexts::new());
        Self(Report { results, warnings, failing_alike, case_texts, ..self.0.clone() })
    }
}

impl Report {
    pub fn redact(mut self, reveal: bool) -> Redacted<Self> {
        let redact = |mut result: ProgramResult| {
            let further_details = match reveal {
                true => result.further_details.take(),
                false => result.visible_further_details(),
            };
            ProgramResult { further_details, ..result.redact(reveal).0 }
        };
        self.results = self.results.into_iter().map(redact).collect();
        for texts in self.case_texts.values_mut() {
            texts.retain(|_, text| reveal || !text.hidden);
        }
        // The groups quote hidden cases, so they are made anew from what is left.
        self.failing_alike = self.failing_alike.map(|_| alike::groups(&self.results));
        // These files travel, and a suspicion must not.
        self.similar = None;
        Redacted(self)
    }
}

impl Verification {
    /// A finding's cause is what some program said, perhaps of a hidden case, so it goes unless the
    /// user asked to `reveal` those. A message stays where it only names cases and programs.
    pub fn redact(mut self, reveal: bool) -> Redacted<Self> {
        use FindingKind::*;
        for finding in self.findings.iter_mut().filter(|_| !reveal) {
            finding.cause = None;
            match finding.kind {
                Skipped | InvalidInput | DuplicateCase | Validator | Generator => {}
                ExpectedRejected | Checker | Solution | VaryingOutput | TimeLimit => {}
                Spec | IntegerAmongDecimals | Tests | WeakTest => {
                    (finding.message, finding.hint) = (WITHHELD.into(), None);
                }
            }
        }
        self.solutions.iter_mut().for_each(|it| it.result = it.result.clone().redact(reveal).0);
        Redacted(self)
    }
}
