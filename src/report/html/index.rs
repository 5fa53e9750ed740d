//! The instructor's page. Each program's result is in it as a compressed part, which is laid out only
//! when it is opened, so that the page of a large class opens at once.

use std::io::{self, Write};

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::chunks::Chunks;
use super::clusters::{self, AlikeGroup, MAX_OPEN_MEMBERS};
use super::grid::{GridCell, GridRow};
use super::overview::Overview;
use super::parts;
use super::prose::prose;
use super::review::{Review, address_for};
use super::similar::SimilarView;
use super::statistics::{Distribution, PassRate, hardest, pass_rates};
use super::style::{STYLE, tone};
use crate::report::{arithmetic, similar, wording};
use crate::results::{ProblemInfo, Report, Similarity};
use crate::text::count;

const INDEX_STYLE: &str = include_str!("index.css");
/// These share one scope, and the last starts the page.
const SCRIPT: &str = concat!(
    include_str!("chunks.js"),
    include_str!("address.js"),
    include_str!("search.js"),
    include_str!("grid.js"),
    include_str!("viewer.js"),
    include_str!("index.js"),
);

#[derive(Template)]
#[template(path = "index.html")]
struct IndexPage<'a> {
    report: &'a Report,
    rows: &'a [GridRow<'a>],
    columns: Vec<ProblemSummary<'a>>,
    totals: Option<Distribution>,
    alike: Vec<AlikeGroup<'a>>,
    similar: Vec<SimilarView<'a>>,
    review: Review<'a>,
    /// The digest by which the content security policy lets our script run, and no other.
    script_digest: String,
}

struct ProblemSummary<'a> {
    problem: &'a ProblemInfo,
    distribution: Option<Distribution>,
    rates: Vec<PassRate<'a>>,
    identical: Vec<Vec<GridCell<'a>>>,
}

/// `has_feedback` tells whether the students' feedback files lie in a folder beside the page.
pub fn write(to: &mut dyn Write, report: &Report, has_feedback: bool) -> io::Result<()> {
    let rows = &GridRow::all(report);
    let (mut columns, mut all_cells) = (Vec::new(), Vec::new());
    for (index, problem) in report.problems.iter().enumerate() {
        let cells: Vec<_> = rows.iter().filter_map(|row| row.cells[index]).collect();
        columns.push(ProblemSummary {
            problem,
            distribution: Distribution::of_problem(problem, &cells),
            rates: pass_rates(&cells),
            identical: clusters::identical(&cells),
        });
        all_cells.push(cells);
    }
    let max_score = report.problems.iter().map(|problem| problem.max_score).sum();
    let totals = Distribution::of(rows.iter().map(|row| row.grade.total), max_score);
    let script_digest = STANDARD.encode(Sha256::digest(SCRIPT));
    let (alike, review) = (AlikeGroup::all(report, rows), Review::of(report, rows));
    let mut pairs = Chunks::new(usize::MAX);
    let similar = SimilarView::all(report, &all_cells, &mut pairs)?;
    IndexPage { report, rows, columns, totals, alike, similar, review, script_digest }
        .write_into(to)?;
    to.write_all(&pairs.finish()?)?;
    let students = rows.iter().map(|row| Overview { report, row, has_feedback });
    parts::write(to, report, students, &all_cells)?;
    writeln!(to, "<script>{SCRIPT}</script>\n</body>\n</html>")
}

impl IndexPage<'_> {
    /// Each tile's title, the word that it searches for, and its count. `Unmarked` counts programs,
    /// and the others count students.
    fn tiles(&self) -> [(&str, &str, usize); 3] {
        let students = |test: fn(&&GridRow) -> bool| self.rows.iter().filter(test).count();
        [
            ("Late", "late", students(|row| row.student.late)),
            ("Excused", "excused", students(|row| row.results.iter().any(|it| it.excused))),
            ("Unmarked", "unmarked", self.review.unmarked_programs),
        ]
    }

    fn hardest(&self) -> Vec<&PassRate<'_>> {
        hardest(self.columns.iter().flat_map(|column| &column.rates))
    }

    fn strong_pairs(&self) -> usize {
        let pairs = self.similar.iter().flat_map(|view| &view.pairs);
        pairs.filter(|row| row.pair.similarity >= Similarity::STRONG).count()
    }

    fn identical_count(&self) -> usize {
        self.columns.iter().map(|column| column.identical.len()).sum()
    }
}
