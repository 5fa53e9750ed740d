//! Markdown as GitHub and GitLab render it: a table of scores, then the reasons.

use super::wording::{self, Total};
use super::{arithmetic, plain};
use crate::results::{Grade, ProgramResult, Redacted, Report};
use crate::text::{self, markdown as inline};
use crate::verdict::Verdict;

const TRUNCATED: &str = "\n*The rest is left out, to keep within the size limit.*\n";

/// Writes at most `max_bytes`, and ends early rather than in the middle of a row or a section.
pub fn write(report: &Redacted<Report>, max_bytes: usize) -> String {
    let mut blocks =
        if report.students.is_empty() { run_blocks(report) } else { class_blocks(report) };
    blocks.extend(report.warnings.iter().map(|it| format!("\n**Warning:** {}\n", inline(it))));
    blocks.push(format!("\nSandbox: {}\n", inline(&report.sandbox)));
    let mut page = String::new();
    for block in blocks {
        if page.len() + block.len() + TRUNCATED.len() > max_bytes {
            page += if TRUNCATED.len() <= max_bytes { TRUNCATED } else { "" };
            break;
        }
        page += &block;
    }
    page
}

fn run_blocks(report: &Redacted<Report>) -> Vec<String> {
    let total = Total::of(&report.results);
    let mut blocks = vec![
        format!("## {}: {}\n\n", inline(wording::title(report)), total.points()),
        "| Problem | Program | Result | Points |\n|---|---|---|--:|\n".into(),
    ];
    blocks.extend(report.results.iter().map(|result| {
        row([
            inline(&result.problem),
            inline(result.program.as_deref().unwrap_or_default()),
            format!("{} {}", emoji(result.verdict), wording::outcome(result)),
            wording::points(result.score, result.max_score),
        ])
    }));
    blocks.extend(total.caveats().map(|note| format!("\n{note}\n")));
    let is_plain = |it: &_| plain::remarks(it).is_empty();
    for result in report.programs().filter(|it| it.verdict != Verdict::Ac || !is_plain(it)) {
        let heading = inline(&wording::headline(&result));
        blocks.push(format!("\n### {heading}\n\n{}", fenced(&plain::program(&result))));
    }
    blocks
}

fn class_blocks(report: &Report) -> Vec<String> {
    let ids = report.problems.iter().map(|problem| inline(&problem.id));
    let students = text::count(report.students.len(), "student");
    let mut blocks = vec![
        format!("## {}: {students}\n\n", inline(wording::title(report))),
        row(["Student".into()].into_iter().chain(ids).chain(["Total".into()]))
            + &format!("|---|{}\n", "--:|".repeat(report.problems.len() + 1)),
    ];
    blocks.extend(report.by_student().map(|(student, results)| {
        let name = inline(&student.id) + if student.late { " (late)" } else { "" };
        row([name]
            .into_iter()
            .chain(results.iter().map(cell))
            .chain([wording::grade(Grade::of(report, student, results))]))
    }));
    let unscored = report.results.iter().filter(|result| result.is_unscored()).map(|result| {
        let student = result.student.as_deref().unwrap_or_default();
        let cause = result.message.iter().flat_map(|text| text.lines()).next().unwrap_or_default();
        format!("{student}, {}: {cause}", result.problem)
    });
    let awaited = report.by_student().flat_map(|(student, results)| {
        let reasons = arithmetic::awaited(report, student, results).into_iter();
        reasons.map(|reason| format!("{}, {reason}", student.id))
    });
    // The heading shares the first line's block, so that a cut never leaves it alone.
    let mut heading = "\n### Needs review\n\n";
    for line in unscored.chain(awaited) {
        blocks.push(format!("{}- {}\n", std::mem::take(&mut heading), inline(&line)));
    }
    blocks
}

fn cell(result: &ProgramResult) -> String {
    let score = result.score.map(|score| format!("{score} ")).unwrap_or_default();
    let mark = wording::score_tag(result).map(|mark| format!(", {mark}")).unwrap_or_default();
    format!("{score}{}{mark}", result.verdict)
}

fn emoji(verdict: Verdict) -> &'static str {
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

/// Puts `lines` in a code fence that is longer than any run of backticks in them.
fn fenced(lines: &str) -> String {
    let longest = lines.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text::safe_lines(lines))
}
