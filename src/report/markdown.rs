//! Markdown as GitHub and GitLab render it: a table of scores, then the reasons.

use super::plain;
use super::wording::{self, Total};
use crate::results::{ProgramResult, Redacted, Report};
use crate::text::{self, markdown as inline};
use crate::verdict::Verdict;

const CUT: &str = "\n*The rest is left out, to keep within the size limit.*\n";

/// At most `room` bytes: it ends early rather than in the middle of a row or a section.
pub fn write(report: &Redacted<Report>, room: usize) -> String {
    let mut pieces = if report.students.is_empty() { programs(report) } else { class(report) };
    pieces.extend(report.warnings.iter().map(|it| format!("\n**Warning:** {}\n", inline(it))));
    pieces.push(format!("\nSandbox: {}\n", inline(&report.sandbox)));
    let mut page = String::new();
    for piece in pieces {
        if page.len() + piece.len() + CUT.len() > room {
            page += if CUT.len() <= room { CUT } else { "" };
            break;
        }
        page += &piece;
    }
    page
}

fn programs(report: &Redacted<Report>) -> Vec<String> {
    let total = Total::of(&report.results);
    let mut pieces = vec![
        format!("## {}: {}\n\n", inline(wording::title(report)), total.points()),
        "| Problem | Program | Result | Points |\n|---|---|---|--:|\n".into(),
    ];
    pieces.extend(report.results.iter().map(|result| {
        row([
            inline(&result.problem),
            inline(result.program.as_deref().unwrap_or_default()),
            format!("{} {}", sign(result.verdict), wording::outcome(result)),
            wording::points(result.score, result.max_score),
        ])
    }));
    let fault = total.score.is_none().then(|| wording::NOT_A_ZERO.to_owned());
    pieces.extend(fault.into_iter().chain(total.left_out()).map(|note| format!("\n{note}\n")));
    let failed = report.programs().filter(|result| result.verdict != Verdict::Ac);
    pieces.extend(failed.map(|result| {
        let heading = inline(&wording::headline(&result));
        format!("\n### {heading}\n\n{}", fenced(&plain::program(&result)))
    }));
    pieces
}

fn class(report: &Report) -> Vec<String> {
    let ids = report.problems.iter().map(|problem| inline(&problem.id));
    let students = text::count(report.students.len(), "student");
    let mut pieces = vec![
        format!("## {}: {students}\n\n", inline(wording::title(report))),
        row(["Student".into()].into_iter().chain(ids).chain(["Total".into()]))
            + &format!("|---|{}\n", "--:|".repeat(report.problems.len() + 1)),
    ];
    pieces.extend(report.by_student().map(|(student, results)| {
        let name = inline(&student.id) + if student.late { " (late)" } else { "" };
        row([name].into_iter().chain(results.iter().map(cell)).chain([Total::of(results).points()]))
    }));
    let mut heading = "\n### Needs review\n\n";
    for result in report.results.iter().filter(|result| result.score.is_none()) {
        let student = result.student.as_deref().unwrap_or_default();
        let cause = result.message.as_deref().and_then(|it| it.lines().next()).unwrap_or_default();
        let line = inline(&format!("{student}, {}: {cause}", result.problem));
        pieces.push(format!("{}- {line}\n", std::mem::take(&mut heading)));
    }
    pieces
}

fn cell(result: &ProgramResult) -> String {
    let score = result.score.map(|score| format!("{score} ")).unwrap_or_default();
    let mark = if result.adjustment.is_some() { ", adjusted" } else { "" };
    format!("{score}{}{mark}", result.verdict)
}

fn sign(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "✅",
        Verdict::Je => "⚠️",
        Verdict::Missing | Verdict::Skip => "➖",
        _ => "❌",
    }
}

fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", cells.into_iter().collect::<Vec<_>>().join(" | "))
}

/// In a fence that is longer than any within.
fn fenced(lines: &str) -> String {
    let longest = lines.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text::safe_lines(lines))
}
