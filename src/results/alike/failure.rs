//! Words a program's first failure, so that equal words mean the same failure.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use crate::results::{CaseResult, ProgramResult};
use crate::verdict::Verdict;

const MAX_QUOTED_CHARS: usize = 40;

/// The problems in which a wrong line of output can be traced to its line of input.
pub fn line_for_line_problems(results: &[ProgramResult]) -> BTreeSet<&str> {
    let mut problems: BTreeSet<_> = results.iter().map(|it| it.problem.as_str()).collect();
    problems.retain(|problem| is_line_for_line(results, problem));
    problems
}

/// Whether the problem evidently wants a line of output for each line of input. Two or more cases
/// whose input and expected output are in full view must agree, and none may disagree.
fn is_line_for_line(results: &[ProgramResult], problem: &str) -> bool {
    let mut agreeing_cases = BTreeSet::new();
    for case in results.iter().filter(|it| it.problem == problem).flat_map(|it| &it.cases) {
        let Some(detail) = &case.detail else { continue };
        let Some(diff) = detail.diff.as_ref().filter(|_| !detail.input.cut) else { continue };
        let expected = diff.rows.iter().filter_map(|row| row.expected.as_ref());
        let Some(last) = expected.map(|line| line.number).max() else { continue };
        match last.cmp(&(detail.input.lines.len() as u64)) {
            Ordering::Less if diff.more => {}
            Ordering::Equal => agreeing_cases.extend((!diff.more).then_some(&case.name)),
            _ => return false,
        }
    }
    agreeing_cases.len() > 1
}

/// The failure, worded to follow "31 students".
pub fn describe(result: &ProgramResult, line_for_line: bool) -> Option<String> {
    let case = result.main_failure()?;
    let name = &case.name;
    Some(match case.verdict {
        // Their summaries hold measurements, which no two runs share.
        Verdict::Tle => format!("go over the time limit on {name}"),
        Verdict::Mle => format!("go over the memory limit on {name}"),
        Verdict::Ole => format!("go over the output limit on {name}"),
        verdict => describe_wrong_output(case, line_for_line).unwrap_or_else(|| {
            format!("fail {name}: {}", case.summary_line().unwrap_or(verdict.description()))
        }),
    })
}

/// Gives a phrase such as ``print `2` for `a1 b2`, where `4` is expected (basic/1, line 3)``.
fn describe_wrong_output(case: &CaseResult, line_for_line: bool) -> Option<String> {
    let detail = case.detail.as_ref().filter(|_| case.verdict == Verdict::Wa)?;
    let row = detail.diff.as_ref()?.rows.iter().find(|row| row.changed)?;
    let (printed, expected) = (row.output.as_ref()?, row.expected.as_ref()?);
    let input = match &detail.input.lines[..] {
        [only] if !detail.input.cut => Some(only),
        lines if line_for_line => lines.get(expected.number.saturating_sub(1) as usize),
        _ => None,
    };
    let input = input.filter(|input| (1..=MAX_QUOTED_CHARS).contains(&input.len()));
    let cause = input.map(|input| format!(" for `{input}`")).unwrap_or_default();
    let location = format!("{}, line {}", case.name, expected.number);
    let [printed, expected] = [printed, expected].map(|line| line.text());
    // Of a long line, the summary quotes what is compared, and leaves out a prompt that is not.
    let fits = |line: &String| (1..=MAX_QUOTED_CHARS).contains(&line.chars().count());
    (fits(&printed) && fits(&expected))
        .then(|| format!("print `{printed}`{cause}, where `{expected}` is expected ({location})"))
}
