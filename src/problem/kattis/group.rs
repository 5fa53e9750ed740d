//! From a group's written settings to its rules, in the legacy format and in the later ones.

use std::path::Path;

use super::data::{Folder, Written};
use super::tree::{Node, ScoreFiles, Scores, Style, Verdicts};
use super::yaml::{Loose, fault};
use crate::error::Result;
use crate::problem::toml_file::suggest;

const GRADER_FLAGS: [&str; 10] = [
    "worst_error",
    "no_errors",
    "first_error",
    "always_accept",
    "sum",
    "avg",
    "min",
    "max",
    "ignore_sample",
    "accept_if_any_accepted",
];

impl Written {
    pub(super) fn has_grader_keys(&self) -> bool {
        let scores = [&self.grader_flags, &self.accept_score, &self.reject_score, &self.range];
        self.on_reject.is_some() || scores.into_iter().any(Option::is_some)
    }

    /// A key of the drafts' `scoring` map, which was once called `grading`.
    fn draft(&self, key: &str) -> Option<&Loose> {
        match (&self.scoring, &self.grading) {
            (Some(keys), _) | (_, Some(Loose::Map(keys))) => keys.get(key),
            _ => None,
        }
    }
}

fn plain(folder: &Folder) -> Node {
    Node {
        name: folder.name.clone(),
        parent: folder.parent,
        breaks: false,
        verdicts: Verdicts::First,
        accepts_any: false,
        scores: Scores::Sum,
        ignored: false,
        requires: Vec::new(),
        accept: 0.0,
        reject: 0.0,
        score_files: ScoreFiles::Forbidden,
        range: (f64::NEG_INFINITY, f64::INFINITY),
        most: 0.0,
    }
}

fn number(folder: &Folder, key: &str, value: Option<&Loose>, default: f64) -> Result<f64> {
    let Some(value) = value else { return Ok(default) };
    let number = value.text().and_then(|text| text.trim().parse::<f64>().ok());
    let wrong = || fault(&folder.file, format!("{key} is no number"), "write one, such as 25");
    number.filter(|number| number.is_finite()).ok_or_else(wrong)
}

/// A group under the legacy format's default grader.
pub fn graded(folder: &Folder, ignores_sample: bool, style: Style) -> Result<Node> {
    let written = &folder.written;
    let mut node = Node { verdicts: Verdicts::Worst, ..plain(folder) };
    node.breaks = match written.on_reject.as_deref() {
        None | Some("break" | "first_error") => true,
        Some("continue" | "worst_error" | "grade") => false,
        Some(other) => {
            let what = format!("unknown on_reject `{other}`");
            return Err(fault(&folder.file, what, suggest(other, ["break", "continue"])));
        }
    };
    for flag in written.grader_flags.iter().flat_map(Loose::words) {
        match flag.as_str() {
            "worst_error" | "no_errors" => node.verdicts = Verdicts::Worst,
            "first_error" => node.verdicts = Verdicts::First,
            "always_accept" => node.verdicts = Verdicts::AlwaysAccept,
            "sum" => node.scores = Scores::Sum,
            "avg" => node.scores = Scores::Average,
            "min" => node.scores = Scores::Min,
            "max" => node.scores = Scores::Max,
            "accept_if_any_accepted" => node.accepts_any = true,
            "ignore_sample" => {}
            _ => {
                let what = format!("unknown grader flag `{flag}`");
                return Err(fault(&folder.file, what, suggest(&flag, GRADER_FLAGS)));
            }
        }
    }
    node.ignored = ignores_sample && folder.name == "sample";
    node.accept = number(folder, "accept_score", written.accept_score.as_ref(), 1.0)?;
    node.reject = number(folder, "reject_score", written.reject_score.as_ref(), 0.0)?;
    if let Some(range) = written.range.as_ref().filter(|_| style.scored) {
        let wrong = || fault(&folder.file, "range is no range", "write two numbers, such as 0 100");
        node.range = range.range().ok_or_else(wrong)?;
    }
    if style.validator_scores {
        node.score_files = ScoreFiles::Free;
    }
    Ok(node)
}

/// A group of the 2025-09 format, with `size` cases of its own.
pub fn aggregated(folder: &Folder, above: &[Node], size: usize, style: Style) -> Result<Node> {
    let (written, mut node) = (&folder.written, plain(folder));
    if !style.scored || folder.parent.is_none() {
        return Ok(node);
    }
    if folder.name.starts_with("sample") {
        return Ok(Node { ignored: true, score_files: ScoreFiles::Ignored, ..node });
    }
    let is_secret = folder.name == "secret";
    let aggregation = written.score_aggregation.as_ref().or(written.draft("aggregation"));
    node.scores = match aggregation.map(|value| value.text().unwrap_or_default()) {
        None if is_secret => Scores::Sum,
        None | Some("pass-fail") => Scores::PassFail,
        Some("sum") => Scores::Sum,
        Some("min") => Scores::Min,
        Some(other) => {
            let what = format!("unknown score_aggregation `{other}`");
            return Err(fault(&folder.file, what, suggest(other, ["pass-fail", "sum", "min"])));
        }
    };
    node.most = match written.max_score.as_ref().or(written.draft("score")) {
        Some(value) if value.text() == Some("unbounded") => f64::INFINITY,
        value => number(folder, "max_score", value, if is_secret { 100.0 } else { f64::INFINITY })?,
    };
    let bounded_above = !is_secret && folder.parent.is_some_and(|at| above[at].most.is_finite());
    if node.most < 0.0
        || (node.most.is_infinite() && (bounded_above || node.scores == Scores::PassFail))
    {
        let what = "this group needs a max_score of 0 or more";
        return Err(fault(&folder.file, what, "add one, such as `max_score: 25`"));
    }
    node.range = (0.0, node.most);
    (node.accept, node.score_files) = match node.scores {
        Scores::PassFail => (0.0, ScoreFiles::Forbidden),
        _ if node.most.is_infinite() => (0.0, ScoreFiles::Required),
        Scores::Sum => (node.most / size.max(1) as f64, ScoreFiles::Bounded),
        _ => (node.most, ScoreFiles::Bounded),
    };
    let required = written.require_pass.as_ref().or(written.draft("require-pass"));
    for name in required.or(written.draft("require_pass")).iter().flat_map(|names| names.words()) {
        let holds_this = Path::new(&folder.name).starts_with(&name);
        match above.iter().position(|earlier| earlier.name == name).filter(|_| !holds_this) {
            Some(at) => node.requires.push(at),
            // A package may have no samples.
            None if name == "sample" => {}
            None => {
                let what = format!("require_pass names `{name}`, which is no earlier group");
                return Err(fault(&folder.file, what, "name `sample`, or one like `secret/easy`"));
            }
        }
    }
    Ok(node)
}
