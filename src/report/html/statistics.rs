//! How a class did: the spread of its scores, and how many passed each case.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::grid::GridCell;
use super::style::percent;
use super::url::encoded;
use crate::results::ProblemInfo;
use crate::units::Points;
use crate::verdict::Verdict;

const BIN_PERCENT: usize = 10;
/// Full marks have a bin of their own.
const BINS: usize = 100 / BIN_PERCENT + 1;
const MAX_HARDEST: usize = 10;
/// One problem's cases tend to be hard for one reason, so only this many of them are listed.
const MAX_HARDEST_OF_A_PROBLEM: usize = 3;

/// How the scores of a class are spread. A `JE` has no score, and is not counted as a zero.
pub struct Distribution {
    pub mean: Points,
    pub median: Points,
    pub max_score: Points,
    pub bins: Vec<Bin>,
    /// How many scores it is of.
    pub count: usize,
    /// Whether it leaves out all marks, as some are yet to be given.
    pub is_before_marks: bool,
}

/// One bar of the histogram.
pub struct Bin {
    /// The least percentage that falls in it.
    pub from: usize,
    pub count: usize,
    /// The height, in percent of that of the fullest bin.
    pub height: usize,
}

impl Distribution {
    pub fn of(scores: impl Iterator<Item = Option<Points>>, max_score: Points) -> Option<Self> {
        let mut scores: Vec<_> = scores.flatten().collect();
        scores.sort_by(|a, b| a.get().total_cmp(&b.get()));
        let (low, high) = (scores.get(scores.len().checked_sub(1)? / 2)?, scores[scores.len() / 2]);
        let mut counts = [0; BINS];
        scores.iter().for_each(|&score| counts[percent(Some(score), max_score) / BIN_PERCENT] += 1);
        let fullest = counts.into_iter().max()?;
        let bin = |(from, count)| Bin { from, count, height: count * 100 / fullest };
        let sum: f64 = scores.iter().map(|score| score.get()).sum();
        Some(Self {
            mean: Points::round(sum / scores.len() as f64),
            median: Points::round((low.get() + high.get()) / 2.0),
            max_score,
            bins: (0..).step_by(BIN_PERCENT).zip(counts).map(bin).collect(),
            count: scores.len(),
            is_before_marks: false,
        })
    }

    /// Marked and unmarked programs cannot be compared, except by what their cases earned.
    pub fn of_problem(problem: &ProblemInfo, cells: &[GridCell]) -> Option<Self> {
        let results = || cells.iter().map(|cell| cell.result).filter(|result| !result.excused);
        let by_hand = problem.groups.iter().filter(|it| it.manual).map(|it| it.max_score).sum();
        if results().all(|result| result.unmarked().is_empty()) || by_hand == problem.max_score {
            return Self::of(results().map(|result| result.final_score()), problem.max_score);
        }
        let judged = Self::of(results().map(|it| it.judged_score()), problem.max_score - by_hand)?;
        Some(Self { is_before_marks: true, ..judged })
    }
}

/// How many programs passed one case.
pub struct PassRate<'a> {
    pub problem: &'a str,
    pub case: &'a str,
    pub hidden: bool,
    pub passed: usize,
    /// How many programs were judged on it: not skipped, and without a `JE`.
    pub judged: usize,
    /// A bit for each row of the grid, set for those who fail. Names would take 100 times the room.
    failed: Vec<u8>,
}

impl PassRate<'_> {
    pub fn percent(&self) -> usize {
        self.passed * 100 / self.judged.max(1)
    }

    pub fn failures(&self) -> usize {
        self.judged - self.passed
    }

    pub fn failed_rows(&self) -> String {
        STANDARD.encode(&self.failed)
    }

    /// The address of the grid of those who fail.
    pub fn address(&self) -> String {
        format!("#students?fails={}/{}", encoded(self.problem), encoded(self.case))
    }
}

/// The pass rate of each case, in order, from the cells of one problem.
pub fn pass_rates<'a>(cells: &[GridCell<'a>]) -> Vec<PassRate<'a>> {
    let (mut rates, mut indices) = (Vec::new(), HashMap::new());
    for &GridCell { row, result, .. } in cells {
        for case in &result.cases {
            let index = *indices.entry(&case.name).or_insert_with(|| {
                let (problem, hidden, failed) = (&result.problem, case.hidden, Vec::new());
                rates.push(PassRate {
                    problem,
                    case: &case.name,
                    hidden,
                    passed: 0,
                    judged: 0,
                    failed,
                });
                rates.len() - 1
            });
            let rate = &mut rates[index];
            match case.verdict {
                Verdict::Skip | Verdict::Je => continue,
                Verdict::Ac => rate.passed += 1,
                _ => {
                    rate.failed.resize(rate.failed.len().max(row / 8 + 1), 0);
                    rate.failed[row / 8] |= 1 << (row % 8);
                }
            }
            rate.judged += 1;
        }
    }
    rates
}

/// The cases that the smallest share of programs pass, the hardest first.
pub fn hardest<'a>(rates: impl Iterator<Item = &'a PassRate<'a>>) -> Vec<&'a PassRate<'a>> {
    let mut rates = Vec::from_iter(rates.filter(|rate| rate.failures() > 0));
    rates.sort_by(|a, b| {
        (a.passed * b.judged).cmp(&(b.passed * a.judged)).then(b.judged.cmp(&a.judged))
    });
    let mut taken = HashMap::<_, usize>::new();
    rates.retain(|rate| {
        let count = taken.entry(rate.problem).or_default();
        *count += 1;
        *count <= MAX_HARDEST_OF_A_PROBLEM
    });
    rates.truncate(MAX_HARDEST);
    rates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_score_is_no_zero() {
        let scores = [Some(0.0), None, Some(29.0), Some(49.99), Some(50.0)];
        let scores = scores.into_iter().map(|score| score.map(Points::round));
        let distribution = Distribution::of(scores, Points::round(50.0)).unwrap();
        assert_eq!((distribution.mean.get(), distribution.median.get()), (32.25, 39.5));
        let counts: Vec<_> = distribution.bins.iter().map(|bin| bin.count).collect();
        assert_eq!(counts, [1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 1]);
        assert!(Distribution::of([None].into_iter(), Points::ZERO).is_none());
    }
}
