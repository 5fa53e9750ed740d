//! The report, and the result of one program on one problem.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Adjustment, CaseResult, FailingAlike, Hint, Shard, Shrunk, SourceText};
use super::{CaseTexts, FurtherDetails, Lateness, Mark, Similarity, StudentInfo, Warning};
use crate::model::Assignment;
use crate::submission::{Program, Rule};
use crate::units::Points;
use crate::verdict::Verdict;

/// The version of every JSON document that the judge prints or stores.
pub const SCHEMA: u32 = 1;

/// Everything, hidden cases too. Writers for students take a [`Redacted`] one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub sandbox: String,
    #[serde(default)]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assignment: Option<Assignment>,
    /// In `run` on Gradescope, when the work came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lateness: Option<Lateness>,
    #[serde(default)]
    pub problems: Vec<ProblemInfo>,
    /// In `grade`, everyone, in the order of the gradebook.
    #[serde(default)]
    pub students: Vec<StudentInfo>,
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Where this is one share of a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// In `grade`, whether cases were left out, so that the scores are no grades.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// In `grade`, the programs that fail in the same way. The most students come first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_alike: Option<Vec<FailingAlike>>,
    /// In `grade`, the programs that are most alike. Of several shards, the first has them all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub similar: Option<Similarity>,
    /// In `grade`, the texts of each case that someone fails, by problem and then by name.
    #[serde(default, skip_serializing_if = "CaseTexts::is_empty")]
    pub case_texts: CaseTexts,
    /// By student, then by problem.
    pub results: Vec<ProgramResult>,
}

// A problem as the headings of a report name it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProblemInfo {
    pub id: String,
    pub name: String,
    /// In `grade`, this includes the points of manual groups.
    pub max_score: Points,
    /// The framework of its unit tests, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub framework: Option<String>,
    /// In `grade`, the groups that a mark may name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupInfo>,
}

// A group that carries points.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupInfo {
    pub name: String,
    pub max_score: Points,
    pub manual: bool,
}

/// One program on one problem.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProgramResult {
    pub student: Option<String>,
    pub problem: String,
    pub program: Option<String>,
    pub language: Option<String>,
    pub verdict: Verdict,
    /// `None` for a `JE`, which is never a zero.
    pub score: Option<Points>,
    pub max_score: Points,
    /// Points outside `max_score`, whose cases were withheld or not selected.
    #[serde(default)]
    pub unassessed: Points,
    /// The part of `unassessed` that a person gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manual: Option<Points>,
    /// The compiler's words, or the cause of a `JE`. It never quotes a hidden case.
    pub message: Option<String>,
    /// Advice on the program as a whole, such as on why it does not compile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
    /// Likely bugs in the code. They change no score.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shrunk: Option<Box<Shrunk>>,
    /// The `JE` awaits a person's decision, and is no fault of the judge or the problem.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub review: bool,
    /// The package or header that is not installed, where that is the cause of a `JE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_library: Option<String>,
    /// The limits as they applied to this program's language.
    #[serde(default)]
    pub limits: Option<AppliedLimits>,
    /// Equal for programs with the same content, whatever their files are called.
    #[serde(default)]
    pub fingerprint: Option<String>,
    /// The rule that chose the program among the files that were handed in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chosen_by: Option<Rule>,
    /// How the submission was read, where that is not obvious.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// In `grade`, the rows of the markers' tables that are about it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// Its score does not count towards the student's total.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub excused: bool,
    /// Where marks set or change the judged score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
    /// In `grade`, the program's text, its main file first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<SourceText>,
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
    /// In `grade`, what else the index shows of the failures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub further_details: Option<FurtherDetails>,
    /// In a review, why a file that was handed in could not be tried. This names nothing else, so a
    /// student may read it. It is not stored.
    #[serde(skip)]
    pub untried: Option<String>,
    /// The program on disk, for the steps of the pipeline that follow judging. It is not stored.
    #[serde(skip)]
    pub judged: Option<Program>,
}

// The limits under which a program ran, with its language's factor applied.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppliedLimits {
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub output_kib: u64,
    /// What the problem's time limit was multiplied by.
    pub time_factor: f64,
}

// The points that a program earned on one group of cases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupResult {
    pub name: String,
    pub score: Option<Points>,
    pub max_score: Points,
    /// A person marks it, and it has no score until then.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
}

impl GroupResult {
    /// Whether it waits for a person's mark.
    pub fn is_unmarked(&self) -> bool {
        self.manual && self.score.is_none()
    }

    /// A case is named by its path below the folder of cases, and a group by its folder there. A
    /// stored report has nothing else to join them by.
    fn holds(&self, case: &CaseResult) -> bool {
        case.name.strip_prefix(&self.name).is_some_and(|rest| rest.starts_with('/'))
    }
}

impl ProgramResult {
    /// The cases in `group`, and in the groups inside it.
    pub fn cases_in<'a>(&'a self, group: &'a GroupResult) -> impl Iterator<Item = &'a CaseResult> {
        self.cases.iter().filter(|case| group.holds(case))
    }

    /// The innermost group that holds `case`.
    pub fn group_of(&self, case: &CaseResult) -> Option<&GroupResult> {
        self.groups.iter().filter(|group| group.holds(case)).max_by_key(|group| group.name.len())
    }

    /// The name under which a table counts `case`: its group's, or else its top folder's.
    pub fn group_name_of<'a>(&'a self, case: &'a CaseResult) -> &'a str {
        let top_folder = case.name.split_once('/').map_or("cases", |(folder, _)| folder);
        self.group_of(case).map_or(top_folder, |group| &group.name)
    }

    /// The groups that carry points, or none if no case ran.
    pub fn scored_groups(&self) -> Vec<&GroupResult> {
        let scored = self.groups.iter().filter(|group| group.max_score > Points::ZERO);
        if self.cases.is_empty() { Vec::new() } else { scored.collect() }
    }

    pub fn failures(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(|case| case.verdict.is_failure())
    }

    /// The failure to show in full: the smallest, or else the first whose details may be shown.
    pub fn shown_failure(&self) -> Option<&CaseResult> {
        let detailed = self.failures().filter_map(|case| Some((case, case.detail.as_ref()?)));
        detailed.min_by_key(|(_, detail)| !detail.is_smallest).map(|(case, _)| case)
    }

    /// The hint on the whole program, unless the shown failure gives it, or there is no verdict yet.
    pub fn own_hint(&self) -> Option<&Hint> {
        let given = self.shown_failure().and_then(|case| case.hint.as_ref());
        self.hint.as_ref().filter(|&hint| self.verdict != Verdict::Je && given != Some(hint))
    }

    /// The run on the shrunk input, unless that would only repeat the shown failure.
    pub fn shrunk_failure(&self) -> Option<&CaseResult> {
        let shown = self.shown_failure().map(|case| &case.name);
        let is_new =
            |it: &&Shrunk| it.is_smaller || shown.is_none() || it.from_case.as_ref() != shown;
        self.shrunk.as_deref().filter(is_new).map(|shrunk| &shrunk.failure)
    }

    /// The warning about an unset variable on which a passed case rests, if there is one.
    pub fn luck(&self) -> Option<&Warning> {
        self.warnings.iter().find(|warning| warning.passes_by_luck)
    }

    /// The failure that stands for the program, even if none has details.
    pub fn main_failure(&self) -> Option<&CaseResult> {
        self.shown_failure().or(self.failures().next())
    }

    /// The verdict of the first failure, if every failure is hidden and nothing may be said of any.
    pub fn only_hidden_failure(&self) -> Option<Verdict> {
        let first = self.failures().next().filter(|_| self.verdict != Verdict::Je)?;
        let is_bare = |case: &CaseResult| case.summary.is_none() && case.detail.is_none();
        self.failures().all(|case| case.hidden && is_bare(case)).then_some(first.verdict)
    }

    /// Whether a `JE` awaits a decision. Older reports show that only by having no program.
    pub fn is_review(&self) -> bool {
        self.verdict == Verdict::Je && (self.review || self.program.is_none())
    }

    /// Whether the whole program did not compile. A unit test that does not is a `CE` of its own.
    pub fn is_unbuilt(&self) -> bool {
        self.verdict == Verdict::Ce && self.cases.is_empty()
    }

    pub fn trimmed_message(&self) -> &str {
        self.message.as_deref().unwrap_or_default().trim_end()
    }
}

impl Report {
    /// Each student with their results. Outside `grade` there are none.
    pub fn by_student(&self) -> impl Iterator<Item = (&StudentInfo, &[ProgramResult])> {
        let mut rest = &self.results[..];
        self.students.iter().map(move |student| {
            let own = rest.iter().take_while(|result| result.student.as_ref() == Some(&student.id));
            (student, rest.split_off(..own.count()).unwrap_or_default())
        })
    }
}
