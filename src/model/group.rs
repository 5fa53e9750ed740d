//! The tree of groups, with the rules by which each makes one result of its members' results.

use std::ops::Index;

use super::AuthorProgram;
use crate::verdict::Verdict;

/// Two scores that differ by less than this share differ only by rounding.
pub const ROUNDING: f64 = 1e-9;

/// A group's index in its [`GroupTree`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct GroupId(pub usize);

impl GroupId {
    pub const ROOT: Self = Self(0);
}

/// A problem's groups. The root comes first, and each comes after its parent and after the groups
/// that it requires.
#[derive(Debug, Clone, Default)]
pub struct GroupTree {
    pub groups: Vec<Group>,
    /// The problem's folder of cases, below which the groups' names lie.
    pub folder: &'static str,
    pub payout: Payout,
    pub lower_is_better: bool,
    /// Whether a rejected group's score is void, so that a rejected program earns nothing.
    pub rejection_voids_score: bool,
    /// Whether a `JE` leaves every group without a score, and not just the one that holds it.
    pub fault_voids_all_groups: bool,
}

/// What earns a group its points.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Payout {
    /// The points are in proportion to the group's score.
    #[default]
    Score,
    /// An accepted program earns them all. With a label, its score is reported beside them.
    Acceptance { score_label: Option<&'static str> },
}

/// A set of cases and of inner groups, which are its members.
#[derive(Debug, Clone, Default)]
pub struct Group {
    pub name: String,
    pub parent: Option<GroupId>,
    /// The part of the problem's points that a score of `max_score` earns.
    pub points: f64,
    /// The points that a person gives, which lie outside `points`.
    pub manual_points: f64,
    /// Whether reports show it.
    pub listed: bool,
    /// It is skipped unless all of these are accepted.
    pub requires: Vec<GroupId>,
    /// The cases of an earlier stage run first.
    pub stage: usize,
    /// If this is set, a rejected member ends the group, and the skipped cases give this reason.
    pub stop_reason: Option<&'static str>,
    pub verdict_rule: VerdictRule,
    /// Whether one accepted member is enough, whatever `verdict_rule` says.
    pub accepts_any: bool,
    pub aggregation: Aggregation,
    /// Whether its parent takes no notice of it.
    pub ignored: bool,
    /// The score of an accepted case to which the checker gives none.
    pub accept_score: f64,
    pub reject_score: f64,
    /// The best possible score, which may be infinite.
    pub max_score: f64,
    /// A score outside this range is the problem's fault.
    pub score_range: (f64, f64),
    /// This gives its verdict and its score, in place of `verdict_rule` and `aggregation`.
    pub grader: Option<CustomGrader>,
}

/// A program of the author's that reads the results of a group's members, and prints the group's.
#[derive(Debug, Clone)]
pub struct CustomGrader {
    pub program: AuthorProgram,
    pub args: Vec<String>,
}

/// How a group's verdict follows from those of its members.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum VerdictRule {
    /// The first failed member gives the verdict. A skipped one does not count against the group.
    #[default]
    FirstFailure,
    /// The first member that failed or was skipped gives the verdict.
    FirstRejection,
    Worst,
    AlwaysAccept,
}

/// How a group's score follows from those of its members.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Aggregation {
    /// Each case carries a share of the points by its weight, so some can be assessed without the rest.
    #[default]
    EqualShares,
    Sum,
    Average,
    Min,
    Max,
    AllOrNothing,
    /// Each case takes its weight off the best score if it fails, down to 0.
    Deductions,
}

impl Group {
    /// A group below the root that is worth no points, and in which each case scores 0 or 1.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            parent: Some(GroupId::ROOT),
            accept_score: 1.0,
            max_score: 1.0,
            score_range: (f64::NEG_INFINITY, f64::INFINITY),
            ..Self::default()
        }
    }

    /// Whether a member with this verdict counts against the group.
    pub fn rejects(&self, member: Verdict) -> bool {
        match self.verdict_rule {
            VerdictRule::FirstFailure => member.is_failure(),
            _ => member != Verdict::Ac,
        }
    }

    /// Whether the group can be accepted though one of its members fails.
    pub fn forgives_failure(&self) -> bool {
        self.accepts_any || self.verdict_rule == VerdictRule::AlwaysAccept
    }

    /// The group's score, given its members' scores and whether it is accepted.
    pub fn aggregate(&self, scores: &[f64], accepted: bool) -> f64 {
        let sum: f64 = scores.iter().sum();
        let mut each = scores.iter().copied();
        match self.aggregation {
            _ if scores.is_empty() => 0.0,
            Aggregation::Sum => sum,
            Aggregation::EqualShares | Aggregation::Average => sum / scores.len() as f64,
            Aggregation::Min => each.fold(f64::INFINITY, f64::min),
            Aggregation::Max => each.fold(f64::NEG_INFINITY, f64::max),
            Aggregation::Deductions => (self.max_score + sum).max(0.0),
            Aggregation::AllOrNothing => {
                let is_full = accepted && each.all(|score| score >= self.accept_score);
                if is_full { self.max_score } else { 0.0 }
            }
        }
    }
}

impl GroupTree {
    /// A tree in which `groups` lie side by side below the root, with the ids from 1 on.
    pub fn flat(groups: impl IntoIterator<Item = Group>) -> Self {
        let root = Group { parent: None, ..Group::new("") };
        let groups = [root].into_iter().chain(groups).collect();
        Self { groups, folder: "cases", ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (GroupId, &Group)> {
        (0..).map(GroupId).zip(&self.groups)
    }

    /// A group and those around it, innermost first.
    pub fn ancestors(&self, group: GroupId) -> impl Iterator<Item = GroupId> {
        std::iter::successors(Some(group), |&inner| self[inner].parent)
    }

    /// The program that grades some of the groups, if any does.
    pub fn grader(&self) -> Option<&AuthorProgram> {
        self.groups.iter().find_map(|group| Some(&group.grader.as_ref()?.program))
    }

    pub fn points(&self) -> f64 {
        self.groups.iter().map(|group| group.points).sum()
    }
}

impl Index<GroupId> for GroupTree {
    type Output = Group;

    fn index(&self, id: GroupId) -> &Group {
        &self.groups[id.0]
    }
}
