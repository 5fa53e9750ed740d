//! A result as tests whose points add up exactly: one for each group, or one for all of it.

use crate::report::{plain, wording};
use crate::results::{CaseResult, GroupResult, ProgramResult, Redacted};
use crate::text;
use crate::units::Points;
use crate::verdict::Verdict;

const MAX_LISTED_CASES: usize = 40;
/// Every score is rounded to hundredths, so each term of a sum may be off by up to this much.
const ROUNDING_ERROR: f64 = 0.01;

/// What a platform lists as one test: a group of cases, or a whole problem.
#[derive(Default)]
pub struct ScoredTest {
    pub name: String,
    pub score: f64,
    pub max_score: f64,
    pub passed: bool,
    /// Plain text on what failed.
    pub output: String,
}

/// The tests of a result. A result that has no score has none.
pub fn of(result: &Redacted<ProgramResult>) -> Vec<ScoredTest> {
    let Some(score) = result.score else { return Vec::new() };
    let problem = text::safe(&result.problem);
    let test = |name, score: Points, max_score: Points, cases: &[&CaseResult]| ScoredTest {
        name,
        score: score.get(),
        max_score: max_score.get(),
        passed: cases.iter().all(|case| case.verdict == Verdict::Ac),
        output: describe(cases, result.shown_failure()),
    };
    let cases_of = |group: Option<&GroupResult>| -> Vec<_> {
        result.cases.iter().filter(|case| result.group_of(case) == group).collect()
    };
    let whole = || {
        let whole = test(problem.to_string(), score, result.max_score, &[]);
        let passed = result.verdict == Verdict::Ac;
        vec![ScoredTest { passed, output: plain::program(result), ..whole }]
    };
    if result.cases.is_empty() || result.groups.is_empty() {
        return whole();
    }
    let mut tests = Vec::new();
    for group in &result.groups {
        let name = format!("{problem}: {}", text::safe(&group.name));
        let score = group.score.unwrap_or_default();
        tests.push(test(name, score, group.max_score, &cases_of(Some(group))));
    }
    let ungrouped = cases_of(None);
    if !ungrouped.is_empty() {
        let remainder = |total: Points, field: fn(&ScoredTest) -> f64| {
            Points::round((total.get() - tests.iter().map(field).sum::<f64>()).max(0.0))
        };
        let score = remainder(score, |test| test.score);
        let max_score = remainder(result.max_score, |test| test.max_score);
        tests.push(test(format!("{problem}: other cases"), score, max_score, &ungrouped));
    }
    // A Kattis package may take the least or the mean of its groups, and not their sum.
    let adds_up_to = |total: Points, field: fn(&ScoredTest) -> f64| {
        (tests.iter().map(field).sum::<f64>() - total.get()).abs()
            <= ROUNDING_ERROR * (tests.len() + 1) as f64
    };
    let is_sum =
        adds_up_to(score, |test| test.score) && adds_up_to(result.max_score, |test| test.max_score);
    if !is_sum {
        return whole();
    }
    let remarks = plain::remarks(result);
    // A student opens the first test that failed.
    if let Some(test) = tests.iter_mut().min_by_key(|it| it.passed).filter(|_| !remarks.is_empty())
    {
        test.output += &format!("\n{remarks}");
    }
    tests
}

/// One failure is shown in full: `preferred`, if it is among the `cases`.
fn describe(cases: &[&CaseResult], preferred: Option<&CaseResult>) -> String {
    let failed: Vec<_> = cases.iter().filter(|case| case.verdict != Verdict::Ac).collect();
    let mut output = wording::passed(cases.iter().copied()) + "\n";
    for case in failed.iter().take(MAX_LISTED_CASES) {
        output += &format!("{}\n", text::safe(&wording::named_reason(case)));
    }
    if failed.len() > MAX_LISTED_CASES {
        output += &format!("and {} more\n", failed.len() - MAX_LISTED_CASES);
    }
    let detailed = cases.iter().filter(|case| case.verdict != Verdict::Ac && case.detail.is_some());
    if let Some(case) = detailed.min_by_key(|&&case| Some(case) != preferred) {
        output += &format!("\n{}", plain::case(case));
    }
    output
}

/// Rounds the points of `tests` to units of which `per_point` make a point. They then add up to
/// `score` and `max_score`, rounded; but rounding never makes a full score.
pub fn round(tests: &mut [ScoredTest], score: Points, max_score: Points, per_point: f64) {
    let units = |points: Points| (points.get() * per_point).round() as u64;
    let full = units(max_score).max(u64::from(max_score > Points::ZERO));
    let max_quota = |test: &ScoredTest| Quota { exact: test.max_score * per_point, cap: u64::MAX };
    let maxima = apportion(full, &tests.iter().map(max_quota).collect::<Vec<_>>());
    let score_quota = |(test, &cap): (&ScoredTest, &u64)| {
        let share = if test.max_score > 0.0 { test.score / test.max_score } else { 0.0 };
        Quota { exact: share * cap as f64, cap }
    };
    let earned = if score < max_score { units(score).min(full.saturating_sub(1)) } else { full };
    let scores = apportion(earned, &tests.iter().zip(&maxima).map(score_quota).collect::<Vec<_>>());
    for (index, test) in tests.iter_mut().enumerate() {
        test.score = scores[index] as f64 / per_point;
        test.max_score = maxima[index] as f64 / per_point;
    }
}

/// The share that one test would get if fractions were allowed, and the most that it may get.
struct Quota {
    exact: f64,
    cap: u64,
}

/// Divides `total` into whole shares by the method of largest remainders.
fn apportion(total: u64, quotas: &[Quota]) -> Vec<u64> {
    let mut shares: Vec<_> = quotas.iter().map(|it| (it.exact as u64).min(it.cap)).collect();
    loop {
        let given = shares.iter().fold(0, |sum: u64, &share| sum.saturating_add(share));
        let remainder = |index: usize| quotas[index].exact - shares[index] as f64;
        // Among equal remainders, a quota of nothing is the last to be given anything.
        let order = |&a: &usize, &b: &usize| {
            remainder(a).total_cmp(&remainder(b)).then(quotas[a].exact.total_cmp(&quotas[b].exact))
        };
        let indices = 0..shares.len();
        let to_raise =
            indices.clone().filter(|&index| shares[index] < quotas[index].cap).max_by(order);
        let to_lower = indices.filter(|&index| shares[index] > 0).min_by(order);
        match (to_raise, to_lower) {
            (Some(index), _) if given < total => shares[index] += 1,
            (_, Some(index)) if given > total => shares[index] -= 1,
            _ => return shares,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(points: &[(f64, f64)]) -> Vec<(u64, u64)> {
        let test = |&(score, max_score)| ScoredTest { score, max_score, ..ScoredTest::default() };
        let mut tests: Vec<_> = points.iter().map(test).collect();
        let score = Points::round(points.iter().map(|(score, _)| score).sum());
        let max_score = Points::round(points.iter().map(|(_, max_score)| max_score).sum());
        round(&mut tests, score, max_score, 1.0);
        tests.iter().map(|test| (test.score as u64, test.max_score as u64)).collect()
    }

    #[test]
    fn whole_points_add_up_to_the_rounded_total() {
        let third = (3.33, 10.0);
        assert_eq!(whole(&[(0.0, 0.0), third, third, third]), [(0, 0), (3, 10), (3, 10), (4, 10)]);
        assert_eq!(whole(&[(2.5, 2.5), (2.5, 2.5)]), [(2, 2), (3, 3)]);
        assert_eq!(whole(&[(0.25, 0.25)]), [(1, 1)]);
    }

    #[test]
    fn rounding_never_makes_a_full_score() {
        assert_eq!(whole(&[(40.0, 40.0), (59.8, 60.0)]), [(40, 40), (59, 60)]);
    }
}
