//! The screen of `judge verify`.

use anstyle::Style;

use super::style::{self, ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, WARNING};
use super::{Align, Page, Screen, Styled, Table, time_of};
use crate::author::verify::{
    Finding, Judged, Kind, Measured, Severity, TOO_SLOW_MARGIN, Timing, Verification,
};
use crate::results::CaseResult;
use crate::text::count;
use crate::units::show_time;
use crate::verdict::Verdict;

/// With more groups than fit, their columns are left out.
const MOST_GROUPS: usize = 10;

impl Screen {
    /// Spec errors are only counted: they are shown with their lines, like those of any command.
    pub fn verification(&self, found: &Verification) -> String {
        let mut page = self.page();
        page.heading(Styled::new(&found.problem, BOLD));
        let (spec, others): (Vec<_>, Vec<_>) =
            found.findings.iter().partition(|it| it.kind == Kind::Spec && found.cases == 0);
        if !spec.is_empty() {
            page.line(Styled::new(
                format!("  {}, so nothing was run", count(spec.len(), "spec error")),
                BAD,
            ));
            return page.finish();
        }
        let inputs = match found.valid_inputs {
            Some(valid) if valid == found.cases => "all inputs valid".to_owned(),
            Some(valid) => format!("{} not valid", count(found.cases - valid, "input")),
            None => "inputs not validated".to_owned(),
        };
        page.line(format!("  {}, {inputs}", count(found.cases, "case")));
        if !found.solutions.is_empty() {
            page.gap();
            solutions(&mut page, &found.solutions);
        }
        if let Some(times) = &found.timing {
            page.gap();
            timing(&mut page, times);
        }
        others.into_iter().for_each(|it| finding(&mut page, it));
        page.gap();
        page.finish()
    }

    pub fn verified(&self, all: &[Verification], sandbox: &str) -> String {
        let findings = all.iter().flat_map(|found| &found.findings);
        let (warnings, errors): (Vec<_>, Vec<_>) =
            findings.partition(|finding| finding.severity == Severity::Warning);
        let failed = all.iter().filter(|found| found.worst() > Some(Severity::Warning)).count();
        let problems = count(all.len(), "problem");
        let mut line = match failed {
            0 => Styled::new(format!("✓ {problems} verified"), GOOD.bold()),
            _ => Styled::new(format!("✗ {failed} of {problems} failed"), BAD.bold()),
        };
        for (number, noun, style) in
            [(errors.len(), "error", BAD), (warnings.len(), "warning", WARNING)]
        {
            if number > 0 {
                line = line.and(" · ", DIM).and(count(number, noun), style);
            }
        }
        let mut page = self.page();
        page.line(line);
        super::sandbox(&mut page, sandbox);
        page.finish()
    }
}

/// A case's group for this table: the declared one that holds it, or else its top folder.
fn group_of<'a>(case: &'a CaseResult, solution: &'a Judged) -> &'a str {
    let top = case.name.split_once('/').map_or("cases", |(folder, _)| folder);
    solution.result.group_of(case).map_or(top, |group| &group.name)
}

fn solutions(page: &mut Page, solutions: &[Judged]) {
    let mut groups = Vec::new();
    for group in
        solutions.iter().flat_map(|it| it.result.cases.iter().map(|case| group_of(case, it)))
    {
        if !groups.contains(&group) && groups.len() <= MOST_GROUPS {
            groups.push(group);
        }
    }
    if groups.len() > MOST_GROUPS {
        groups.clear();
    }
    let titles = ["  solution", "declared", "got"].into_iter().chain(groups.iter().copied());
    let numbers = [("score", Align::Right), ("slowest", Align::Right)];
    let mut table = Table::titled(titles.map(|title| (title, Align::Left)).chain(numbers));
    for solution in solutions {
        let result = &solution.result;
        let sign = match solution.as_declared {
            Some(true) => Styled::new("✓ ", GOOD),
            Some(false) => Styled::new("✗ ", BAD),
            None => Styled::new("? ", WARNING),
        };
        let slowest = result.cases.iter().filter_map(|case| case.cpu_ms).reduce(f64::max);
        let slowest = slowest.map(time_of);
        let start = [
            sign.and(&solution.name, PLAIN),
            solution.declared.as_deref().unwrap_or("-").into(),
            Styled::new(result.verdict.code(), style::verdict(result.verdict).bold()),
        ];
        let end = [result.score.map(|score| score.to_string()), slowest];
        let end = end.map(|text| Styled::from(text.unwrap_or_default()));
        table.row(start.into_iter().chain(groups.iter().map(|it| cell(solution, it))).chain(end));
    }
    table.write(page, 2);
}

/// The group's first failure, and how many of its cases pass.
fn cell(solution: &Judged, group: &str) -> Styled {
    let cases = solution.result.cases.iter().filter(|case| group_of(case, solution) == group);
    let verdicts: Vec<_> = cases.map(|case| case.verdict).collect();
    let passed = verdicts.iter().filter(|&&verdict| verdict == Verdict::Ac).count();
    let worst = verdicts.iter().find(|verdict| verdict.is_failure()).or(verdicts.first());
    let Some(&verdict) = worst else { return Styled::default() };
    let code = Styled::new(verdict.code(), style::verdict(verdict));
    match verdict.is_failure() {
        true => code.and(format!(" {passed}/{}", verdicts.len()), DIM),
        false => code,
    }
}

fn timing(page: &mut Page, timing: &Timing) {
    let run = |run: &Measured| {
        let factor = Some(run.time_factor).filter(|&factor| factor != 1.0);
        let factor = factor.map(|factor| format!(", divided by its time factor of {factor}"));
        format!("{}: {} on {}{}", run.time(), run.solution, run.case, factor.unwrap_or_default())
    };
    let mut row =
        |title: &str, text: String| page.hang(Styled::new(format!("  {title:18}"), DIM), text);
    row("Time limit", show_time(timing.limit));
    row("Slowest accepted", run(&timing.slowest_accepted));
    if let Some(slow) = &timing.fastest_too_slow {
        row("Fastest TLE", run(slow));
    }
    row("Suggested, least", timing.arithmetic());
    if let Some(slow) = timing.fastest_too_slow.as_ref().filter(|slow| slow.finished) {
        let most = show_time(slow.cpu.div_f64(TOO_SLOW_MARGIN));
        row("Suggested, most", format!("{} ÷ {TOO_SLOW_MARGIN} = {most}", slow.time()));
    }
}

fn finding(page: &mut Page, finding: &Finding) {
    let label = |text: &str, style: Style| Styled::new(format!("  {text}: "), style.bold());
    page.gap();
    let lead = match finding.severity {
        Severity::Warning => label("warning", WARNING),
        Severity::Error | Severity::Fault => label("error", BAD),
    };
    // Not wrapped, so that a path or a command in them can be copied.
    page.line(lead.and(&finding.message, PLAIN));
    if let Some(cause) = &finding.cause {
        page.prose(label("cause", PLAIN), cause, PLAIN);
    }
    if let Some(hint) = &finding.hint {
        page.line(label("hint", ACCENT).and(hint, PLAIN));
    }
}
