//! How a class did: the spread of its scores, and how many passed each case.

use std::collections::HashMap;

use super::program::percent;
use crate::results::ProgramResult;
use crate::units::Points;
use crate::verdict::Verdict;

/// Tenths of the points, and one more for all of them.
const BINS: usize = 11;

/// Of those who have a score: a `JE` is not counted as a zero.
pub struct Spread {
    pub mean: Points,
    pub median: Points,
    pub most: Points,
    pub bins: Vec<Bin>,
}

pub struct Bin {
    /// The least percentage that falls in it.
    pub from: usize,
    pub count: usize,
    /// In percent of the fullest bin's.
    pub height: usize,
}

impl Spread {
    pub fn of(scores: impl Iterator<Item = Option<Points>>, most: Points) -> Option<Self> {
        let mut scores: Vec<_> = scores.flatten().collect();
        scores.sort_by(|a, b| a.get().total_cmp(&b.get()));
        let (low, high) = (scores.get(scores.len().checked_sub(1)? / 2)?, scores[scores.len() / 2]);
        let mut counts = [0; BINS];
        scores.iter().for_each(|&score| counts[percent(Some(score), most) / 10] += 1);
        let fullest = counts.into_iter().max()?;
        let bin = |(at, count)| Bin { from: at * 10, count, height: count * 100 / fullest };
        Some(Self {
            mean: Points::round(
                scores.iter().map(|it| it.get()).sum::<f64>() / scores.len() as f64,
            ),
            median: Points::round((low.get() + high.get()) / 2.0),
            most,
            bins: counts.into_iter().enumerate().map(bin).collect(),
        })
    }
}

pub struct PassRate<'a> {
    pub case: &'a str,
    pub hidden: bool,
    pub passed: usize,
    /// How many programs were judged on it: not skipped, and without a `JE`.
    pub judged: usize,
}

impl PassRate<'_> {
    pub fn percent(&self) -> usize {
        self.passed * 100 / self.judged.max(1)
    }
}

/// For the results of one problem, in the order of its cases.
pub fn pass_rates<'a>(results: impl Iterator<Item = &'a ProgramResult>) -> Vec<PassRate<'a>> {
    let (mut rates, mut places) = (Vec::new(), HashMap::new());
    for case in results.flat_map(|result| &result.cases) {
        let at = *places.entry(&case.name).or_insert_with(|| {
            rates.push(PassRate { case: &case.name, hidden: case.hidden, passed: 0, judged: 0 });
            rates.len() - 1
        });
        rates[at].passed += usize::from(case.verdict == Verdict::Ac);
        rates[at].judged += usize::from(!matches!(case.verdict, Verdict::Skip | Verdict::Je));
    }
    rates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_score_is_no_zero() {
        let scores = [Some(0.0), None, Some(29.0), Some(49.99), Some(50.0)];
        let scores = scores.into_iter().map(|score| score.map(Points::round));
        let spread = Spread::of(scores, Points::round(50.0)).unwrap();
        assert_eq!((spread.mean.get(), spread.median.get()), (32.25, 39.5));
        let counts: Vec<_> = spread.bins.iter().map(|bin| bin.count).collect();
        assert_eq!(counts, [1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 1]);
        assert!(Spread::of([None].into_iter(), Points::ZERO).is_none());
    }
}
