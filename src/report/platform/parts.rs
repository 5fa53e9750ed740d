//! A result as parts whose points add up exactly: one for each group, or one for all of it.

use crate::report::{plain, wording};
use crate::results::{CaseResult, GroupResult, ProgramResult, Redacted};
use crate::text;
use crate::units::Points;
use crate::verdict::Verdict;

/// How many of a part's cases get a line.
const LISTED: usize = 40;

pub struct Part {
    pub name: String,
    pub score: f64,
    pub most: f64,
    pub passed: bool,
    /// Plain text on what failed.
    pub output: String,
}

/// None for a result that has no score.
pub fn of(result: &Redacted<ProgramResult>) -> Vec<Part> {
    let Some(score) = result.score else { return Vec::new() };
    let problem = text::safe(&result.problem);
    let part = |name, score: Points, most: Points, cases: &[&CaseResult]| Part {
        name,
        score: score.get(),
        most: most.get(),
        passed: cases.iter().all(|case| case.verdict == Verdict::Ac),
        output: describe(cases),
    };
    let members = |group: Option<&GroupResult>| -> Vec<_> {
        result.cases.iter().filter(|case| result.group_of(case) == group).collect()
    };
    let whole = || {
        let whole = part(problem.to_string(), score, result.max_score, &[]);
        let passed = result.verdict == Verdict::Ac;
        vec![Part { passed, output: plain::program(result), ..whole }]
    };
    if result.cases.is_empty() || result.groups.is_empty() {
        return whole();
    }
    let mut parts = Vec::new();
    for group in &result.groups {
        let name = format!("{problem}: {}", text::safe(&group.name));
        let score = group.score.unwrap_or_default();
        parts.push(part(name, score, group.max_score, &members(Some(group))));
    }
    let others = members(None);
    if !others.is_empty() {
        let left = |all: Points, of: fn(&Part) -> f64| {
            Points::round((all.get() - parts.iter().map(of).sum::<f64>()).max(0.0))
        };
        let (score, most) = (left(score, |it| it.score), left(result.max_score, |it| it.most));
        parts.push(part(format!("{problem}: other cases"), score, most, &others));
    }
    // A Kattis package may take the least or the mean of its groups, and not their sum.
    let add_up = |all: Points, of: fn(&Part) -> f64| {
        (parts.iter().map(of).sum::<f64>() - all.get()).abs() <= 0.01 * (parts.len() + 1) as f64
    };
    let is_sum = add_up(score, |it| it.score) && add_up(result.max_score, |it| it.most);
    if is_sum { parts } else { whole() }
}

fn describe(cases: &[&CaseResult]) -> String {
    let others: Vec<_> = cases.iter().filter(|case| case.verdict != Verdict::Ac).collect();
    let passed = cases.len() - others.len();
    let mut output = format!("{passed} of {} passed\n", text::count(cases.len(), "case"));
    for case in others.iter().take(LISTED) {
        output += &text::safe(&format!("{}: {}", case.name, wording::reason(case)));
        output.push('\n');
    }
    if others.len() > LISTED {
        output += &format!("and {} more\n", others.len() - LISTED);
    }
    if let Some(case) = others.iter().find(|case| case.detail.is_some()) {
        output += &format!("\n{}", plain::case(case));
    }
    output
}

/// The score and the maximum of each part, in whole units of which `per_point` make a point.
/// They add up to `score` and `most`, rounded; but rounding never makes a full score.
pub fn in_units(parts: &[Part], score: Points, most: Points, per_point: f64) -> Vec<(u64, u64)> {
    let units = |points: Points| (points.get() * per_point).round() as u64;
    let all = units(most).max(u64::from(most > Points::ZERO));
    let wanted: Vec<_> = parts.iter().map(|part| (part.most * per_point, u64::MAX)).collect();
    let maxima = apportion(all, &wanted);
    let share = |part: &Part| if part.most > 0.0 { part.score / part.most } else { 0.0 };
    let wanted: Vec<_> =
        parts.iter().zip(&maxima).map(|(part, &most)| (share(part) * most as f64, most)).collect();
    let earned = if score < most { units(score).min(all.saturating_sub(1)) } else { all };
    apportion(earned, &wanted).into_iter().zip(maxima).collect()
}

/// Shares `total` out, each share as near as can be to what it wants and within its cap.
fn apportion(total: u64, wanted: &[(f64, u64)]) -> Vec<u64> {
    let mut shares: Vec<_> = wanted.iter().map(|&(want, cap)| (want as u64).min(cap)).collect();
    loop {
        let given = shares.iter().fold(0, |sum: u64, &share| sum.saturating_add(share));
        // Among equals, those that want nothing are the last to be given anything.
        let owed = |at: usize| (wanted[at].0 - shares[at] as f64, wanted[at].0);
        let order = |&a: &usize, &b: &usize| {
            owed(a).0.total_cmp(&owed(b).0).then(owed(a).1.total_cmp(&owed(b).1))
        };
        let places = 0..shares.len();
        let below = places.clone().filter(|&at| shares[at] < wanted[at].1).max_by(order);
        let above = places.filter(|&at| shares[at] > 0).min_by(order);
        match (below, above) {
            (Some(at), _) if given < total => shares[at] += 1,
            (_, Some(at)) if given > total => shares[at] -= 1,
            _ => return shares,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(points: &[(f64, f64)]) -> Vec<(u64, u64)> {
        let part = |&(score, most)| Part {
            name: String::new(),
            score,
            most,
            passed: false,
            output: String::new(),
        };
        let score = Points::round(points.iter().map(|it| it.0).sum());
        let most = Points::round(points.iter().map(|it| it.1).sum());
        in_units(&points.iter().map(part).collect::<Vec<_>>(), score, most, 1.0)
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
