//! The table of `judge grade`, and what the instructor should look into.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::style::{self, BOLD, DIM, PLAIN, WARNING};
use super::{Align, Page, Screen, Styled, Table, run};
use crate::results::{ProgramResult, Report, StudentInfo};
use crate::text::{count, list};
use crate::units::Points;
use crate::verdict::Verdict;

const WIDEST_TITLE: usize = 20;
const GAP: usize = 2;

/// A title, and then a cell for each student.
struct Column {
    cells: Vec<Styled>,
    align: Align,
}

impl Column {
    fn new(title: &str, cells: impl IntoIterator<Item = Styled>, align: Align) -> Self {
        let title = Styled::new(title, BOLD).cut_middle(WIDEST_TITLE);
        Self { cells: std::iter::once(title).chain(cells).collect(), align }
    }

    fn width(&self) -> usize {
        self.cells
            .iter()
            .map(Styled::width)
            .max()
            .filter(|&width| width > 0)
            .map_or(0, |width| width + GAP)
    }
}

impl Screen {
    pub fn class(&self, report: &Report) -> String {
        let mut page = self.page();
        let (students, problems) = (students(report), problems(report));
        let most: Points = problems.iter().map(|(_, most)| *most).sum();
        if let Some(title) = &report.title {
            page.prose("", title, BOLD);
        }
        let counts = (count(students.len(), "student"), count(problems.len(), "problem"));
        page.prose("", &format!("{}, {}, {most} points", counts.0, counts.1), DIM);
        table(&mut page, report, &students, &problems);
        review(&mut page, report, &students);
        page.gap();
        run::sandbox(&mut page, &report.sandbox);
        page.finish()
    }
}

/// Everyone who is listed or has a result, so that nobody can go missing.
fn students(report: &Report) -> Vec<StudentInfo> {
    let mut seen: HashSet<_> = report.students.iter().map(|student| &student.id).collect();
    let others = report.results.iter().filter_map(|result| result.student.as_ref());
    let others = others.filter(|id| seen.insert(id));
    let others = others.map(|id| StudentInfo { id: id.clone(), ..StudentInfo::default() });
    report.students.iter().cloned().chain(others).collect()
}

/// Each id, with its points.
fn problems(report: &Report) -> Vec<(&str, Points)> {
    let listed = report.problems.iter().map(|problem| (&problem.id[..], problem.max_score));
    let judged = report.results.iter().map(|result| (&result.problem[..], result.max_score));
    let mut seen = HashSet::new();
    listed.chain(judged).filter(|(id, _)| seen.insert(*id)).collect()
}

fn table(page: &mut Page, report: &Report, students: &[StudentInfo], problems: &[(&str, Points)]) {
    let results: HashMap<_, _> = (report.results.iter())
        .map(|result| ((result.student.as_deref(), &result.problem[..]), result))
        .collect();
    let result =
        |student: &StudentInfo, problem| results.get(&(Some(&student.id[..]), problem)).copied();
    let name = |student: &StudentInfo| Styled::from(&student.id).cut_middle(page.width() / 3);
    let names = Column::new("student", students.iter().map(name), Align::Left);
    let total = |student| {
        let scores =
            problems.iter().filter_map(|(id, _)| result(student, id)).map(|result| result.score);
        let total = scores.sum::<Option<Points>>();
        total.map(|total| Styled::new(total.to_string(), BOLD)).unwrap_or_default()
    };
    let late = |student: &StudentInfo| Styled::new(if student.late { "late" } else { "" }, WARNING);
    let closing = [
        Column::new("total", students.iter().map(total), Align::Right),
        Column::new("", students.iter().map(late), Align::Left),
    ];
    let scores = problems.iter().map(|(id, _)| {
        scores(id, &students.iter().map(|student| result(student, id)).collect::<Vec<_>>())
    });
    let scores: Vec<_> = scores.collect();

    let fixed = names.width() + closing.iter().map(Column::width).sum::<usize>();
    let bands = bands(&scores, (page.width() + GAP).saturating_sub(fixed));
    for (index, band) in bands.iter().enumerate() {
        let closing = if index + 1 == bands.len() { &closing[..] } else { &[] };
        let columns: Vec<_> = [&names].into_iter().chain(*band).chain(closing).collect();
        let mut table = Table::new(columns.iter().map(|column| column.align));
        for row in 0..names.cells.len() {
            table.row(columns.iter().map(|column| column.cells[row].clone()));
        }
        page.gap();
        table.write(page, 0);
    }
}

/// One problem's column, with the scores right-aligned and the verdicts after them.
fn scores(problem: &str, results: &[Option<&ProgramResult>]) -> Column {
    let points =
        |result: &ProgramResult| result.score.map(|score| score.to_string()).unwrap_or_default();
    let digits = results.iter().flatten().map(|result| points(result).len()).max().unwrap_or(0);
    let cell = |result: &ProgramResult| {
        let mark = if result.adjustment.is_some() { " adjusted" } else { "" };
        Styled::new(
            format!("{:>digits$} {}{mark}", points(result), result.verdict),
            style::verdict(result.verdict),
        )
    };
    Column::new(
        problem,
        results.iter().map(|result| result.map(cell).unwrap_or_default()),
        Align::Left,
    )
}

/// Columns that do not fit beside each other go on in a further table.
fn bands(mut columns: &[Column], room: usize) -> Vec<&[Column]> {
    let mut bands = Vec::new();
    loop {
        let mut used = 0;
        let fits = |column: &&Column| {
            used += column.width();
            used <= room
        };
        let length = columns.iter().take_while(fits).count().max(1).min(columns.len());
        bands.push(&columns[..length]);
        columns = &columns[length..];
        if columns.is_empty() {
            return bands;
        }
    }
}

fn review(page: &mut Page, report: &Report, students: &[StudentInfo]) {
    // One broken checker fails a whole class, and is said once.
    let mut faults: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for result in report.results.iter().filter(|result| result.score.is_none()) {
        let cause = result.message.as_deref().unwrap_or(result.verdict.words());
        faults.entry((&result.problem, cause)).or_default().extend(result.student.as_deref());
    }
    let noted = students
        .iter()
        .filter(|student| !student.notes.is_empty() || !student.unmatched.is_empty());
    let noted: Vec<_> = noted.collect();
    if faults.is_empty() && noted.is_empty() && report.warnings.is_empty() {
        return;
    }
    page.heading(Styled::new("To review", WARNING.bold()));
    for ((problem, cause), students) in faults {
        let title = Styled::new(format!("JE in {problem}"), style::verdict(Verdict::Je).bold());
        page.hang(
            "  ",
            title.and(format!(": no score or total yet for {}", list(students)), PLAIN),
        );
        page.prose("    ", cause, PLAIN);
    }
    for student in noted {
        page.hang("  ", Styled::new(&student.id, BOLD));
        student.notes.iter().for_each(|note| page.prose("    ", note, PLAIN));
        if !student.unmatched.is_empty() {
            page.hang("    ", format!("matched to no problem: {}", list(&student.unmatched)));
        }
    }
    for warning in &report.warnings {
        page.prose(Styled::new("  warning: ", WARNING), warning, PLAIN);
    }
}
