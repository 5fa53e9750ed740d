//! Decides which columns of an LMS's export take which scores.

use std::collections::{BTreeSet, HashMap};

use super::lms::Lms;
use super::names::{is_numbering, words};
use super::people::{PeopleTable, canvas_assignment, is_group_title, is_points_row, role};
use super::sheet::{number, title_key};
use crate::error::{Error, Result};
use crate::results::ProblemInfo;
use crate::submission::without_problem;
use crate::text;

/// A column that can take a score.
#[derive(Debug, Clone, Default)]
pub struct ScoreColumn {
    pub index: usize,
    /// The title, without what the LMS adds to it.
    pub name: String,
    /// What messages call it: the name, or the whole title where another column has that name.
    pub label: String,
    /// What the LMS takes for full marks.
    pub max_score: Option<f64>,
    /// The indices of the problems whose scores are summed into it.
    pub problems: BTreeSet<usize>,
    /// Whether another column may be meant, as where this is `Maze report`.
    pub is_guess: bool,
}

/// What a title says besides the names of the assignment and its problems, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extra {
    Nothing,
    /// It starts with a label, as `Lab 3: Maze` does.
    Numbering,
    /// It may be that of other work, as `Maze report` and `HW1 part 2` may.
    Words,
}

impl Extra {
    fn of(title: &str, names: &[&str]) -> Self {
        let rest = |text: &str| {
            let without_name = |text: String, _| match without_problem(&text, names) {
                Some((start, end)) => format!("{start} {end}"),
                None => text,
            };
            let mut rest = words(&names.iter().fold(text.to_owned(), without_name));
            rest.retain(|word| word != "and");
            rest
        };
        let (start, end) = without_problem(title, names).unwrap_or(("", title));
        match (rest(start), rest(end).is_empty()) {
            (start, true) if start.is_empty() => Self::Nothing,
            (start, true) if start.iter().all(|word| is_numbering(word)) => Self::Numbering,
            _ => Self::Words,
        }
    }
}

/// Decides which columns take which scores. `requests` are the values of `--column`, each `TITLE`
/// or `PROBLEM=TITLE`. Without any, the titles of the columns decide. `course` has the ids of all
/// the course's problems, and `assignments` those of its assignments if one is being graded.
pub fn choose_columns(
    table: &PeopleTable,
    problems: &[ProblemInfo],
    assignment: Option<&str>,
    course: &[&str],
    assignments: &[&str],
    requests: &[String],
) -> Result<Vec<ScoreColumn>> {
    let columns = score_columns(table);
    if !requests.is_empty() {
        return requested(table, &columns, problems, requests);
    }
    let with = |column: &ScoreColumn, problems| ScoreColumn { problems, ..column.clone() };
    let ids = problems.iter().flat_map(|it| [&*it.id, &it.name]);
    let known = Vec::from_iter(ids.chain(assignment));
    let extra = |it: &ScoreColumn| Extra::of(&it.name, &known);
    // Of two columns with one name, such as `Maze` and `Maze Resubmission`, either may be meant.
    let has_one_each = |named: &&Vec<ScoreColumn>| {
        let count = |problem| named.iter().filter(|it| it.problems.contains(&problem)).count();
        (0..problems.len()).all(|problem| count(problem) == 1)
    };
    let has = |text: &str, id: &str| without_problem(text, &[id]).is_some();
    let has_assignment = |it: &ScoreColumn| assignment.is_some_and(|id| has(&it.name, id));
    let other_assignment = |it: &ScoreColumn| {
        // The title of `hw1-redo` has `hw1` in it.
        let is_own = |id: &str| has_assignment(it) && assignment.is_some_and(|own| has(own, id));
        assignments.iter().find(|id| has(&it.name, id) && !is_own(id))
    };
    let open = || columns.iter().filter(|it| other_assignment(it).is_none());
    let is_total = |it: &&ScoreColumn| {
        has_assignment(it) && (problems.len() == 1 || problems_named(&it.name, problems).is_empty())
    };
    let totals = open().filter(is_total).map(|it| with(it, (0..problems.len()).collect()));
    let totals = Vec::from_iter(totals);
    let named = open().map(|column| with(column, problems_named(&column.name, problems)));
    let targets: Vec<_> = named.filter(|target| !target.problems.is_empty()).collect();
    let choices = [&totals, &targets].into_iter().filter(has_one_each);
    if let Some(mut chosen) = choices.min_by_key(|all| all.iter().map(extra).max()).cloned() {
        let has_others = columns.len() > chosen.len();
        let has_name = |it: &&ScoreColumn| without_problem(&it.name, &known).is_some();
        // `Homework 1` may be the column of `hw1`.
        let own_numbers = numbers_in(assignment.unwrap_or_default());
        let has_number = |it: &ScoreColumn| !numbers_in(&it.name).is_disjoint(&own_numbers);
        let has_rivals = columns.iter().filter(|it| has_name(it) || has_number(it)).count() > 1;
        for column in &mut chosen {
            // A problem that two assignments have may have its column from the other.
            let passes_over_total = !totals.is_empty() && !has_assignment(column);
            let says_more = extra(column) == Extra::Words
                && (has_rivals || !assignment.is_some_and(|id| is_headed_by(&column.name, id)));
            column.is_guess = has_others && (says_more || passes_over_total);
        }
        return Ok(chosen);
    }
    let label = &table.sheet.label;
    let other_work = |it: &ScoreColumn| {
        other_assignment(it).or_else(|| course.iter().find(|id| has(&it.name, id)))
    };
    if let [only] = &columns[..]
        && let Some(other) = other_work(only).filter(|_| targets.is_empty())
    {
        let message = format!("the column `{}` of {label} looks meant for {other}", only.name);
        return Err(Error::new(message)
            .cause("that is not being graded")
            .hint("export this assignment's column, or name that one with --column"));
    }
    match &columns[..] {
        [only] if targets.is_empty() => Ok(vec![with(only, (0..problems.len()).collect())]),
        [] => Err(Error::new(format!("{label} has no column for scores")).hint(
            "create the assignment in the LMS and export again, or name a column with --column",
        )),
        _ => Err(Error::new(format!("cannot tell which column of {label} takes the scores"))
            .cause(format!("it has {}", names(&columns)))
            .hint("give --column TITLE for the total, or --column PROBLEM=TITLE for each problem")),
    }
}

fn numbers_in(text: &str) -> BTreeSet<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
}

/// Whether `title` is `id` and then a topic, as `HW1: Recursion` and `HW1 - Recursion` are.
fn is_headed_by(title: &str, id: &str) -> bool {
    let mut splits = [":", " - "].into_iter().filter_map(|mark| title.split_once(mark));
    splits.any(|(head, _)| without_problem(head, &[id]) == Some(("", "")))
}

fn problems_named(title: &str, problems: &[ProblemInfo]) -> BTreeSet<usize> {
    let aliases = |index: usize| [problems[index].id.as_str(), &problems[index].name];
    let is_named = |&index: &usize| without_problem(title, &aliases(index)).is_some();
    let named: BTreeSet<_> = (0..problems.len()).filter(is_named).collect();
    // A column called `Sum pairs` is not also for `sum`.
    let is_whole_title = |name: &str| without_problem(title, &[name]) == Some(("", ""));
    let exact = named.iter().copied().find(|&index| aliases(index).into_iter().any(is_whole_title));
    exact.map_or(named, |only| BTreeSet::from([only]))
}

fn names(columns: &[ScoreColumn]) -> String {
    text::list(columns.iter().map(|column| format!("`{}`", column.label)))
}

fn requested(
    table: &PeopleTable,
    columns: &[ScoreColumn],
    problems: &[ProblemInfo],
    requests: &[String],
) -> Result<Vec<ScoreColumn>> {
    let (titles, mut targets) = (table.sheet.titles(), Vec::<ScoreColumn>::new());
    for request in requests {
        let problem = |(id, title)| Some((problems.iter().position(|info| info.id == id)?, title));
        let (summed, title) = match request.split_once('=').and_then(problem) {
            Some((index, title)) => (BTreeSet::from([index]), title),
            None => ((0..problems.len()).collect(), request.as_str()),
        };
        let is_title = |text: &str| text.to_lowercase() == title.trim().to_lowercase();
        let is_meant = |it: &&ScoreColumn| is_title(&it.name) || is_title(&titles[it.index]);
        let mut found: Vec<_> = columns.iter().filter(is_meant).cloned().collect();
        if found.is_empty() {
            let by_title = |index| ScoreColumn {
                index,
                name: title.into(),
                label: title.into(),
                ..Default::default()
            };
            found.extend((0..titles.len()).filter(|&index| is_title(&titles[index])).map(by_title));
        }
        let [column] = &found[..] else {
            let (label, count) = (&table.sheet.label, text::count(found.len(), "column"));
            let hint = format!("give the whole title of one; for scores it has {}", names(columns));
            return Err(Error::new(format!("{label} has {count} called `{title}`")).hint(hint));
        };
        match targets.iter_mut().find(|target| target.index == column.index) {
            Some(earlier) => earlier.problems.extend(summed),
            None => targets.push(ScoreColumn { problems: summed, ..column.clone() }),
        }
    }
    Ok(targets)
}

fn score_columns(table: &PeopleTable) -> Vec<ScoreColumn> {
    let titles = table.sheet.titles().iter().enumerate();
    let column = |(index, title): (usize, &String)| {
        let (name, max_score) = match table.lms {
            Some(Lms::Canvas) => canvas(table, index, title),
            Some(Lms::Moodle) => moodle_grade_column(table)
                .filter(|(grade, _)| *grade == index)
                .map(|(_, max_score)| (title.as_str(), max_score)),
            Some(Lms::Blackboard) => blackboard(title),
            Some(Lms::Brightspace) => brightspace(title),
            Some(Lms::Gradescope) | None => {
                Some((title.as_str(), None)).filter(|_| is_for_numbers(table, index, title))
            }
        }?;
        let max_score = max_score.filter(|&max_score| max_score > 0.0);
        let (name, label) = (name.trim().into(), title.clone());
        Some(ScoreColumn { index, name, label, max_score, ..ScoreColumn::default() })
    };
    let mut columns: Vec<_> = titles.filter_map(column).collect();
    let mut counts = HashMap::<String, usize>::new();
    columns.iter().for_each(|column| *counts.entry(column.name.to_lowercase()).or_default() += 1);
    for column in columns.iter_mut().filter(|column| counts[&column.name.to_lowercase()] == 1) {
        column.label.clone_from(&column.name);
    }
    columns
}

/// A column's name and its full marks, or `None` for a column that cannot take a score.
type NameAndMaximum<'a> = Option<(&'a str, Option<f64>)>;

fn is_for_numbers(table: &PeopleTable, index: usize, title: &str) -> bool {
    let fits = |cell: &str| matches!(cell, "" | "-") || number(cell).is_some();
    let key = title_key(title);
    !matches!(key.as_str(), "" | "section" | "notes" | "rootaccount")
        && !is_group_title(&key)
        && role(&key).is_none()
        && table.sheet.rows.iter().all(|row| fits(row.get(index)))
}

/// Reads a title such as `Lab 1 (5501)`. A new assignment has no number, but neither have the sums
/// that Canvas adds.
fn canvas<'a>(table: &PeopleTable, index: usize, title: &'a str) -> NameAndMaximum<'a> {
    const SUMS: [&str; 5] = ["currentscore", "finalscore", "currentpoints", "finalpoints", "grade"];
    let points = table.sheet.rows.iter().find(|row| is_points_row(row));
    let (name, key) = (canvas_assignment(title), title_key(title));
    let is_new = is_for_numbers(table, index, title) && !SUMS.iter().any(|sum| key.ends_with(sum));
    let max_score = points.and_then(|row| number(row.get(index)));
    name.or(is_new.then_some(title)).map(|name| (name, max_score))
}

/// The index of Moodle's column `Grade`, and its full marks. In any language, it stands before the
/// maximum that rows repeat.
pub fn moodle_grade_column(table: &PeopleTable) -> Option<(usize, Option<f64>)> {
    let (titles, rows) = (table.sheet.titles(), &table.sheet.rows);
    // Most rows are enough, as someone may have added a row of totals.
    let repeated_number = |index| {
        let first = rows.iter().find_map(|row| number(row.get(index)))?;
        let equal = rows.iter().filter(|row| number(row.get(index)) == Some(first));
        (2 * equal.count() >= rows.len()).then_some(first)
    };
    // The identifier, the name and the grade come before the maximum.
    let last_repeated = || (3..titles.len()).rfind(|&index| repeated_number(index).is_some());
    let maximum = table.sheet.column("maximumgrade").or_else(last_repeated);
    let grade = table.sheet.column("grade").or_else(|| maximum?.checked_sub(1))?;
    Some((grade, maximum.and_then(repeated_number)))
}

/// Reads a title such as `Lab 1 [Total Pts: 100 Score] |1344236`.
fn blackboard(title: &str) -> NameAndMaximum<'_> {
    let (name, rest) = title.rsplit_once('[')?;
    let is_sum = matches!(title_key(name).as_str(), "total" | "weightedtotal" | "overallgrade");
    // `1,000` is a thousand, and `7,5` is not.
    let parse = |word: &str| match word.split_once(',') {
        Some((high, low)) if low.len() == 3 => number(&[high, low].concat()),
        _ => number(word),
    };
    (!is_sum && !rest.contains("up to"))
        .then(|| (name, rest.split([' ', ']', ':']).find_map(parse)))
}

/// Reads a title such as `Lab 1 Points Grade <Numeric MaxPoints:100 Weight:10>`.
fn brightspace(title: &str) -> NameAndMaximum<'_> {
    let lower = title.to_ascii_lowercase();
    let after_key = lower.split_once("maxpoints:").map(|(_, rest)| rest);
    let max_score = after_key.and_then(|rest| rest.split([' ', '>']).find_map(number));
    Some((&title[..lower.find(" points grade")?], max_score))
}
