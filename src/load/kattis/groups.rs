//! Makes the tree of groups from the folders' settings, and shares out the problem's points.

use std::path::Path;

use super::data::{Data, Folder};
use super::yaml::{Loose, fault, unknown};
use crate::error::Result;
use crate::model::{
    Aggregation, AuthorProgram, CustomGrader, Group, GroupId, GroupTree, Payout, Problem, ROUNDING,
    ScoreRule, VerdictRule,
};

const AGGREGATIONS: [&str; 3] = ["pass-fail", "sum", "min"];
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

/// What a package as a whole says about its scores.
#[derive(Clone, Copy)]
pub struct Grading<'a> {
    /// Whether the legacy format's default grader applies.
    pub legacy: bool,
    /// Whether the package has scores, as opposed to being pass-fail.
    pub scored: bool,
    /// Whether the output validator may give each case its score.
    pub validator_scores: bool,
    pub minimises: bool,
    /// The package's own grader, where a group asks for it.
    pub grader: Option<&'a AuthorProgram>,
}

/// Builds the tree, and gives each case the score rule of its group.
pub fn build(data: &mut Data, grading: Grading) -> Result<GroupTree> {
    let mut own_cases = vec![0; data.folders.len()];
    data.cases.iter().for_each(|case| own_cases[case.group.0] += 1);
    let mut root_flags = data.folders[0].settings.grader_flags.iter().flat_map(Loose::words);
    let ignores_sample = root_flags.any(|flag| flag == "ignore_sample")
        && !data.folders[0].settings.is_graded_by_own();
    let unbounded = ScoreRule::AtMost(f64::INFINITY);
    let legacy_rule = if grading.validator_scores { unbounded } else { ScoreRule::Forbidden };
    let (mut groups, mut score_rules) = (Vec::new(), Vec::new());
    for (folder, &size) in data.folders.iter().zip(&own_cases) {
        let (group, score_rule) = match grading.legacy {
            true => (legacy_group(folder, ignores_sample, grading)?, legacy_rule),
            false => current_group(folder, &groups, size, grading)?,
        };
        groups.push(group);
        score_rules.push(score_rule);
    }
    for case in &mut data.cases {
        case.test.expect.score_rule = score_rules[case.group.0];
    }
    // A maximum follows from the members' in every legacy group, and in a later format's root.
    for index in (0..groups.len()).rev().filter(|index| grading.legacy || *index == 0) {
        let group = &groups[index];
        let best_case =
            if score_rules[index] == unbounded { f64::INFINITY } else { group.accept_score };
        let mut bests = vec![best_case; own_cases[index]];
        bests.extend(counted_members(&groups, index).map(|inner| groups[inner].max_score));
        // Only its range tells what a grader may give.
        let best =
            if group.grader.is_some() { f64::INFINITY } else { group.aggregate(&bests, true) };
        groups[index].max_score = best.min(group.score_range.1);
    }
    let is_bounded = groups[0].max_score.is_finite() && groups[0].max_score > 0.0;
    let payout = if grading.scored && is_bounded && !grading.minimises {
        assign_points(&mut groups, &own_cases);
        Payout::Score
    } else {
        groups[0].points = Problem::DEFAULT_POINTS;
        Payout::Acceptance { score_label: grading.scored.then_some("The package's own score") }
    };
    Ok(GroupTree {
        groups,
        folder: "data",
        payout,
        lower_is_better: grading.minimises,
        rejection_voids_score: grading.legacy,
        fault_voids_all_groups: true,
    })
}

/// The indices of the groups whose results count in the group at `parent`.
fn counted_members(groups: &[Group], parent: usize) -> impl Iterator<Item = usize> {
    (parent..groups.len()).filter(move |&inner| {
        groups[inner].parent == Some(GroupId(parent)) && !groups[inner].ignored
    })
}

/// The points go to the innermost groups whose scores simply add up to the problem's.
fn assign_points(groups: &mut [Group], own_cases: &[usize]) {
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        let members: Vec<_> = counted_members(groups, index).collect();
        let total: f64 = members.iter().map(|&inner| groups[inner].max_score).sum();
        let group = &mut groups[index];
        let adds_up = group.aggregation == Aggregation::Sum
            || (members.len() == 1 && group.aggregation != Aggregation::AllOrNothing);
        if adds_up
            && group.grader.is_none()
            && (total - group.max_score).abs() < ROUNDING
            && own_cases[index] == 0
        {
            pending.extend(members);
        } else {
            (group.points, group.listed) = (group.max_score, index > 0);
        }
    }
}

/// A group that runs all its members, and has no score.
fn unscored(folder: &Folder) -> Group {
    Group {
        parent: folder.parent,
        verdict_rule: VerdictRule::FirstRejection,
        aggregation: Aggregation::Sum,
        accept_score: 0.0,
        max_score: 0.0,
        ..Group::new(&folder.name)
    }
}

fn number(folder: &Folder, key: &str, value: Option<&Loose>, default: f64) -> Result<f64> {
    let Some(value) = value else { return Ok(default) };
    let number = value.text().and_then(|text| text.trim().parse::<f64>().ok());
    let wrong = || fault(&folder.file, format!("{key} is no number"), "write one, such as 25");
    number.filter(|number| number.is_finite()).ok_or_else(wrong)
}

/// A group under the legacy format's default grader, or under the package's own.
fn legacy_group(folder: &Folder, ignores_sample: bool, grading: Grading) -> Result<Group> {
    let Folder { settings, file, .. } = folder;
    let mut group = Group { verdict_rule: VerdictRule::Worst, ..unscored(folder) };
    group.stop_reason = match settings.on_reject.as_deref() {
        None | Some("break" | "first_error") => Some("the package stops after an earlier failure"),
        Some("continue" | "worst_error" | "grade") => None,
        Some(other) => return Err(unknown(file, "on_reject", other, &["break", "continue"])),
    };
    let mut flags = settings.grader_flags.as_ref().map(Loose::words).unwrap_or_default();
    group.grader = match settings.grading.as_ref().and_then(Loose::text) {
        None | Some("default") => None,
        Some("custom") => {
            let args = std::mem::take(&mut flags);
            grading.grader.map(|program| CustomGrader { program: program.clone(), args })
        }
        Some(other) => return Err(unknown(file, "grading", other, &["default", "custom"])),
    };
    for flag in flags {
        match flag.as_str() {
            "worst_error" | "no_errors" => group.verdict_rule = VerdictRule::Worst,
            "first_error" => group.verdict_rule = VerdictRule::FirstRejection,
            "always_accept" => group.verdict_rule = VerdictRule::AlwaysAccept,
            "sum" => group.aggregation = Aggregation::Sum,
            "avg" => group.aggregation = Aggregation::Average,
            "min" => group.aggregation = Aggregation::Min,
            "max" => group.aggregation = Aggregation::Max,
            "accept_if_any_accepted" => group.accepts_any = true,
            "ignore_sample" => {}
            _ => return Err(unknown(file, "grader flag", &flag, &GRADER_FLAGS)),
        }
    }
    group.ignored = ignores_sample && folder.name == "sample";
    group.accept_score = number(folder, "accept_score", settings.accept_score.as_ref(), 1.0)?;
    group.reject_score = number(folder, "reject_score", settings.reject_score.as_ref(), 0.0)?;
    if let Some(range) = settings.range.as_ref().filter(|_| grading.scored) {
        let wrong = || fault(file, "range is no range", "write two numbers, such as 0 100");
        group.score_range = range.range().ok_or_else(wrong)?;
    }
    Ok(group)
}

/// A group of the 2025-09 format, and the score rule for its `size` own cases. `above` holds the
/// earlier groups.
fn current_group(
    folder: &Folder,
    above: &[Group],
    size: usize,
    grading: Grading,
) -> Result<(Group, ScoreRule)> {
    let (Folder { settings, file, .. }, mut group) = (folder, unscored(folder));
    if !grading.scored || folder.parent.is_none() {
        return Ok((group, ScoreRule::Forbidden));
    }
    if folder.name.starts_with("sample") {
        return Ok((Group { ignored: true, ..group }, ScoreRule::Ignored));
    }
    let is_secret = folder.name == "secret";
    let aggregation = settings.score_aggregation.as_ref().or(settings.draft("aggregation"));
    group.aggregation = match aggregation.map(|value| value.text().unwrap_or_default()) {
        None if is_secret => Aggregation::Sum,
        None | Some("pass-fail") => Aggregation::AllOrNothing,
        Some("sum") => Aggregation::Sum,
        Some("min") => Aggregation::Min,
        Some(other) => return Err(unknown(file, "score_aggregation", other, &AGGREGATIONS)),
    };
    group.max_score = match settings.max_score.as_ref().or(settings.draft("score")) {
        Some(value) if value.text() == Some("unbounded") => f64::INFINITY,
        value => number(folder, "max_score", value, if is_secret { 100.0 } else { f64::INFINITY })?,
    };
    let bounded_above =
        !is_secret && folder.parent.is_some_and(|parent| above[parent.0].max_score.is_finite());
    if group.max_score < 0.0
        || (group.max_score.is_infinite()
            && (bounded_above || group.aggregation == Aggregation::AllOrNothing))
    {
        let what = "this group needs a max_score of 0 or more";
        return Err(fault(file, what, "add one, such as `max_score: 25`"));
    }
    group.score_range = (0.0, group.max_score);
    let at_most = |score| (score, ScoreRule::AtMost(score));
    let score_rule;
    (group.accept_score, score_rule) = match group.aggregation {
        Aggregation::AllOrNothing => (0.0, ScoreRule::Forbidden),
        _ if group.max_score.is_infinite() => (0.0, ScoreRule::Required),
        Aggregation::Sum => at_most(group.max_score / size.max(1) as f64),
        _ => at_most(group.max_score),
    };
    let required = settings.require_pass.as_ref().or(settings.draft("require-pass"));
    for name in required.or(settings.draft("require_pass")).iter().flat_map(|names| names.words()) {
        let holds_this = Path::new(&folder.name).starts_with(&name);
        match above.iter().position(|earlier| earlier.name == name).filter(|_| !holds_this) {
            Some(index) => group.requires.push(GroupId(index)),
            // A package may have no samples.
            None if name == "sample" => {}
            None => {
                let what = format!("require_pass names `{name}`, which is no earlier group");
                return Err(fault(file, what, "name `sample`, or one like `secret/easy`"));
            }
        }
    }
    Ok((group, score_rule))
}
