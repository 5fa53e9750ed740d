//! How a package's groups nest, and how each makes one result out of its members'.

use super::data::Data;
use super::group::{aggregated, graded};
use super::yaml::Loose;
use crate::error::Result;
use crate::problem::{Case, Group, Problem, Scoring};

/// `nodes` has the places of [`Problem::groups`]; the first is the root.
#[derive(Debug, Clone)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// Whether the package has scores, as opposed to being pass-fail.
    pub scored: bool,
    /// Whether those scores are the problem's points. If not, an accepted program earns all.
    pub counts_scores: bool,
    pub minimises: bool,
    /// The default grader's rules, under which a rejected program has no score.
    pub legacy: bool,
}

#[derive(Debug, Clone)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    /// Whether its first rejected member ends it.
    pub breaks: bool,
    pub verdicts: Verdicts,
    pub accepts_any: bool,
    pub scores: Scores,
    /// Whether the group above takes no notice of it.
    pub ignored: bool,
    pub requires: Vec<usize>,
    /// What an accepted case earns if the validator gives no score, and a rejected one.
    pub accept: f64,
    pub reject: f64,
    pub score_files: ScoreFiles,
    /// A score outside it is the package's fault.
    pub range: (f64, f64),
    /// The best score, perhaps infinite.
    pub most: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdicts {
    Worst,
    First,
    AlwaysAccept,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scores {
    Sum,
    Average,
    Min,
    Max,
    PassFail,
}

/// What a validator's `score.txt` and `score_multiplier.txt` mean for a group's cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScoreFiles {
    Forbidden,
    Ignored,
    /// Either may lower what the case earns.
    Bounded,
    /// `score.txt` may give any score.
    Free,
    Required,
}

impl Scores {
    /// The score of a group that can earn `most`, whose members have `scores` and were `accepted`.
    pub fn of(self, scores: &[f64], accepted: bool, most: f64) -> f64 {
        let all = scores.iter().copied();
        match self {
            _ if scores.is_empty() => 0.0,
            Self::Sum => all.sum(),
            Self::Average => all.sum::<f64>() / scores.len() as f64,
            Self::Min => all.fold(f64::INFINITY, f64::min),
            Self::Max => all.fold(f64::NEG_INFINITY, f64::max),
            Self::PassFail if accepted => most,
            Self::PassFail => 0.0,
        }
    }
}

/// What problem.yaml says about scores.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub legacy: bool,
    pub scored: bool,
    pub validator_scores: bool,
    pub minimises: bool,
}

impl Tree {
    pub(super) fn of(data: &Data, style: Style) -> Result<Self> {
        let mut sizes = vec![0; data.folders.len()];
        data.cases.iter().for_each(|case| sizes[case.group] += 1);
        let mut root_flags = data.folders[0].written.grader_flags.iter().flat_map(Loose::words);
        let ignores_sample = root_flags.any(|flag| flag == "ignore_sample");
        let mut nodes = Vec::new();
        for (folder, &size) in data.folders.iter().zip(&sizes) {
            let node = match style.legacy {
                true => graded(folder, ignores_sample, style)?,
                false => aggregated(folder, &nodes, size, style)?,
            };
            nodes.push(node);
        }
        for at in (0..nodes.len()).rev().filter(|at| style.legacy || *at == 0) {
            let node = &nodes[at];
            let free = node.score_files == ScoreFiles::Free;
            let mut bests = vec![if free { f64::INFINITY } else { node.accept }; sizes[at]];
            let members = nodes.iter().filter(|inner| inner.parent == Some(at) && !inner.ignored);
            bests.extend(members.map(|inner| inner.most));
            nodes[at].most = node.scores.of(&bests, true, 0.0).min(node.range.1);
        }
        let Style { legacy, scored, minimises, .. } = style;
        let bounded = nodes[0].most.is_finite() && nodes[0].most > 0.0;
        Ok(Self {
            nodes,
            scored,
            counts_scores: scored && bounded && !minimises,
            minimises,
            legacy,
        })
    }

    /// A group and those around it, innermost first.
    pub fn upwards(&self, group: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(group), |&at| self.nodes[at].parent)
    }

    /// The points go to the innermost groups whose scores simply add up to the problem's.
    pub(super) fn groups(&self, cases: &[Case]) -> Vec<Group> {
        let mut groups: Vec<_> = (self.nodes.iter())
            .map(|node| Group {
                name: node.name.clone(),
                points: 0.0,
                scoring: Scoring::All,
                requires: Vec::new(),
                listed: false,
            })
            .collect();
        if !self.counts_scores {
            groups[0].points = Problem::DEFAULT_POINTS;
            return groups;
        }
        let mut open = vec![0];
        while let Some(at) = open.pop() {
            let node = &self.nodes[at];
            let counted =
                |&inner: &usize| self.nodes[inner].parent == Some(at) && !self.nodes[inner].ignored;
            let members: Vec<_> = (at..self.nodes.len()).filter(counted).collect();
            let total: f64 = members.iter().map(|&inner| self.nodes[inner].most).sum();
            let adds = node.scores == Scores::Sum
                || (members.len() == 1 && node.scores != Scores::PassFail);
            if adds && (total - node.most).abs() < 1e-9 && cases.iter().all(|case| case.group != at)
            {
                open.extend(members);
            } else {
                (groups[at].points, groups[at].listed) = (node.most, at > 0);
            }
        }
        groups
    }
}
