//! The table of `judge grade`, and what the instructor should look into.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::page::GAP;
use super::style::{self, BOLD, DIM, PLAIN, WARNING};
use super::{Align, Page, Screen, Styled, Table, sandbox};
use crate::diff::count_fitting;
use crate::report::{arithmetic, wording};
use crate::results::{Grade, ProgramResult, Report, StudentInfo};
use crate::text::{count, list};
use crate::units::Points;
use crate::verdict::Verdict;

/// A longer problem id is cut, so that it does not widen a column of short scores.
const MAX_TITLE_WIDTH: usize = 20;

/// No more students than this have their notes printed one by one.
const MAX_NOTED_STUDENTS: usize = 30;
/// Above that, a note that this many students have is printed once for them all.
const MIN_SHARING_STUDENTS: usize = 5;

/// A title, and then a cell for each student.
struct GradeColumn {
    cells: Vec<Styled>,
    align: Align,
}

impl GradeColumn {
    fn new(title: &str, cells: impl IntoIterator<Item = Styled>, align: Align) -> Self {
        let title = Styled::new(title, BOLD).cut_middle(MAX_TITLE_WIDTH);
        Self { cells: std::iter::once(title).chain(cells).collect(), align }
    }

    fn width(&self) -> usize {
        let width = self.cells.iter().map(Styled::width).max().unwrap_or(0);
        if width > 0 { width + GAP } else { 0 }
    }
}

impl Screen {
    pub fn class(&self, report: &Report) -> String {
        let mut page = self.page();
        let students = students(report);
        let (problems, max_scores): (Vec<_>, Vec<_>) = problems(report).unzip();
        let max_score: Points = max_scores.into_iter().sum();
        if report.title.is_some() || report.assignment.is_some() {
            page.prose("", &wording::heading(report), BOLD);
        }
        let counts = [count(students.len(), "student"), count(problems.len(), "problem")];
        let due =
            report.assignment.as_ref().and_then(|it| Some(format!(", due {}", it.show(it.due?))));
        let (counts, due) = (counts.join(", "), due.unwrap_or_default());
        page.prose("", &format!("{counts}, {max_score} points{due}"), DIM);
        write_table(&mut page, report, &students, &problems);
        write_review(&mut page, report, &students);
        page.blank_line();
        sandbox(&mut page, &report.sandbox);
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

fn problems(report: &Report) -> impl Iterator<Item = (&str, Points)> {
    let listed = report.problems.iter().map(|problem| (&problem.id[..], problem.max_score));
    let judged = report.results.iter().map(|result| (&result.problem[..], result.max_score));
    let mut seen = HashSet::new();
    listed.chain(judged).filter(move |(id, _)| seen.insert(*id))
}

fn write_table(page: &mut Page, report: &Report, students: &[StudentInfo], problems: &[&str]) {
    let results: HashMap<_, _> = (report.results.iter())
        .map(|result| ((result.student.as_deref(), &result.problem[..]), result))
        .collect();
    let result =
        |student: &StudentInfo, problem| results.get(&(Some(&student.id[..]), problem)).copied();
    let name = |student: &StudentInfo| Styled::from(&student.id).cut_middle(page.width() / 3);
    let names = GradeColumn::new("student", students.iter().map(name), Align::Left);
    let grade = |student: &StudentInfo| {
        let grade = Grade::before_penalty(problems.iter().filter_map(|id| result(student, id)));
        grade.penalised(report.assignment.as_ref(), student.lateness.as_ref())
    };
    let total = |student| Styled::new(grade(student).cell(), BOLD);
    let late = |student| {
        let note =
            arithmetic::late_note(student, grade(student)).or(arithmetic::late_label(student));
        Styled::new(note.unwrap_or_default(), WARNING)
    };
    let last_columns = [
        GradeColumn::new("total", students.iter().map(total), Align::Right),
        GradeColumn::new("", students.iter().map(late), Align::Left),
    ];
    let scores = problems.iter().map(|id| {
        score_column(id, &students.iter().map(|student| result(student, id)).collect::<Vec<_>>())
    });
    let scores: Vec<_> = scores.collect();

    let fixed_width = names.width() + last_columns.iter().map(GradeColumn::width).sum::<usize>();
    let available = (page.width() + GAP).saturating_sub(fixed_width);
    // Problems that do not fit go on in further tables, the last of which has the totals.
    let mut rest = &scores[..];
    loop {
        let fitting = count_fitting(rest.iter().map(GradeColumn::width), available).max(1);
        let mut columns = vec![&names];
        columns.extend(rest.split_off(..fitting).unwrap_or_default());
        if rest.is_empty() {
            columns.extend(&last_columns);
        }
        let mut table = Table::new(columns.iter().map(|column| column.align));
        for row in 0..names.cells.len() {
            table.row(columns.iter().map(|column| column.cells[row].clone()));
        }
        page.blank_line();
        table.write(page, 0);
        if rest.is_empty() {
            return;
        }
    }
}

/// One problem's column, with the scores right-aligned and the verdicts after them.
fn score_column(problem: &str, results: &[Option<&ProgramResult>]) -> GradeColumn {
    let points = |result: &ProgramResult| wording::score_or_blank(result.score);
    let digits = results.iter().flatten().map(|result| points(result).len()).max().unwrap_or(0);
    let cell = |result: &ProgramResult| {
        let mark = wording::score_tag(result).map(|mark| format!(" {mark}")).unwrap_or_default();
        let text = format!("{:>digits$} {}{mark}", points(result), result.verdict);
        Styled::new(text, style::verdict(result.verdict))
    };
    let cells = results.iter().map(|result| result.map(cell).unwrap_or_default());
    GradeColumn::new(problem, cells, Align::Left)
}

fn write_review(page: &mut Page, report: &Report, students: &[StudentInfo]) {
    // One broken checker fails a whole class, and is said once.
    let mut unscored: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for result in report.results.iter().filter(|result| result.is_unscored()) {
        let cause = result.message.as_deref().unwrap_or(result.verdict.description());
        unscored.entry((&result.problem, cause)).or_default().extend(result.student.as_deref());
    }
    let mut awaited: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (student, results) in report.by_student() {
        let reasons = arithmetic::awaited(report, student, results);
        reasons.into_iter().for_each(|why| awaited.entry(why).or_default().push(&student.id));
    }
    let has_notes = |student: &&StudentInfo| !wording::student_notes(student).is_empty();
    let with_notes: Vec<_> = students.iter().filter(has_notes).collect();
    if unscored.is_empty()
        && awaited.is_empty()
        && with_notes.is_empty()
        && report.warnings.is_empty()
    {
        return;
    }
    page.heading(Styled::new("To review", WARNING.bold()));
    for ((problem, cause), students) in unscored {
        let title = Styled::new(format!("JE in {problem}"), style::verdict(Verdict::Je).bold());
        let rest = format!(": no score or total yet for {}", list(students));
        page.wrapped("  ", title.and(rest, PLAIN));
        page.prose("    ", cause, PLAIN);
    }
    for (reason, students) in awaited {
        let title = Styled::new("No total yet", WARNING.bold());
        page.wrapped("  ", title.and(format!(" for {}", list(students)), PLAIN));
        page.prose("    ", &reason, PLAIN);
    }
    write_notes(page, &with_notes);
    for warning in &report.warnings {
        page.prose(Styled::new("  warning: ", WARNING), warning, PLAIN);
    }
}

/// In a large class, a note that many have is said once, so that the warnings stay in view.
fn write_notes(page: &mut Page, students: &[&StudentInfo]) {
    let mut shared = BTreeMap::<&str, Vec<&str>>::new();
    for student in students.iter().filter(|_| students.len() > MAX_NOTED_STUDENTS) {
        student.notes.iter().for_each(|note| {
            shared.entry(kind_of_note(note, student)).or_default().push(&student.id)
        });
    }
    shared.retain(|_, ids| ids.len() >= MIN_SHARING_STUDENTS);
    for (note, ids) in &shared {
        page.wrapped("  ", Styled::new(list(ids), BOLD));
        page.prose("    ", note, PLAIN);
    }
    let own_notes = |student: &&StudentInfo| {
        let own =
            student.notes.iter().filter(|note| !shared.contains_key(kind_of_note(note, student)));
        let unmatched = Some(list(&student.unmatched)).filter(|it| !it.is_empty());
        let notes = Vec::from_iter(
            own.cloned().chain(unmatched.map(|it| format!("matched to no problem: {it}"))),
        );
        (!notes.is_empty()).then(|| (student.id.clone(), notes))
    };
    let mut rest = students.iter().filter_map(own_notes);
    for (id, notes) in rest.by_ref().take(MAX_NOTED_STUDENTS) {
        page.wrapped("  ", Styled::new(id, BOLD));
        notes.iter().for_each(|note| page.prose("    ", note, PLAIN));
    }
    if let more @ 1.. = rest.count() {
        let others = count(more, "more student");
        page.prose("  ", &format!("and notes on {others}, in gradebook.csv and index.html"), DIM);
    }
}

/// The note without the name of the student's group.
fn kind_of_note<'a>(note: &'a str, student: &StudentInfo) -> &'a str {
    student.group.as_ref().and_then(|name| note.strip_suffix(name)).unwrap_or(note).trim_end()
}
