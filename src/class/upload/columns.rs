//! Which column of an LMS export takes which score.

use crate::class::identity::{People, canvas_assignment, is_points_row, role};
use crate::class::lms::Lms;
use crate::class::sheet::{number, title_key};
use crate::error::{Error, Result};
use crate::results::ProblemInfo;
use crate::submission::without_problem;
use crate::text;

/// A column that can take a score.
#[derive(Debug, Clone)]
pub struct Column {
    pub index: usize,
    /// Without what the LMS adds to it.
    pub name: String,
    /// What the LMS takes for full marks.
    pub most: Option<f64>,
}

/// A column, and the problems whose sum it takes.
pub type Target = (Column, Vec<usize>);

/// `wishes` are the values of `--column`: `TITLE`, or `PROBLEM=TITLE`.
pub fn choose(people: &People, problems: &[ProblemInfo], wishes: &[String]) -> Result<Vec<Target>> {
    let columns = score_columns(people);
    if !wishes.is_empty() {
        return wished(people, &columns, problems, wishes);
    }
    let names = |column: &Column, problem: &ProblemInfo| {
        without_problem(&column.name, &[&problem.id, &problem.name]).is_some()
    };
    let named =
        |column: &Column| (0..problems.len()).filter(|&p| names(column, &problems[p])).collect();
    let mut targets: Vec<Target> =
        columns.iter().map(|column| (column.clone(), named(column))).collect();
    for (column, named) in &mut targets {
        // A column called `Sum pairs` is not also for `sum`.
        let is_just = |text: &str| without_problem(&column.name, &[text]) == Some(("", ""));
        if let Some(&only) =
            named.iter().find(|&&p| is_just(&problems[p].id) || is_just(&problems[p].name))
        {
            *named = vec![only];
        }
    }
    targets.retain(|(_, named)| !named.is_empty());
    let once = |problem| targets.iter().filter(|(_, named)| named.contains(&problem)).count() == 1;
    let label = &people.sheet.label;
    match &columns[..] {
        _ if (0..problems.len()).all(once) => Ok(targets),
        [only] if targets.is_empty() => Ok(vec![(only.clone(), (0..problems.len()).collect())]),
        [] => Err(Error::new(format!("{label} has no column for scores")).hint(
            "create the assignment in the LMS and export again, or name a column with --column",
        )),
        _ => Err(Error::new(format!("cannot tell which column of {label} takes the scores"))
            .cause(format!("it has {}", listed(&columns)))
            .hint("give --column TITLE for the total, or --column PROBLEM=TITLE for each problem")),
    }
}

fn listed(columns: &[Column]) -> String {
    text::list(columns.iter().map(|column| format!("`{}`", column.name)))
}

fn wished(
    people: &People,
    columns: &[Column],
    problems: &[ProblemInfo],
    wishes: &[String],
) -> Result<Vec<Target>> {
    let (titles, mut targets) = (people.sheet.titles(), Vec::<Target>::new());
    for wish in wishes {
        let problem = |(id, title)| Some((vec![problems.iter().position(|p| p.id == id)?], title));
        let split = wish.split_once('=').and_then(problem);
        let (summed, title) = split.unwrap_or_else(|| ((0..problems.len()).collect(), wish));
        let is = |text: &str| text.to_lowercase() == title.trim().to_lowercase();
        let mut found: Vec<_> =
            columns.iter().filter(|c| is(&c.name) || is(&titles[c.index])).cloned().collect();
        if found.is_empty() {
            let plain = |index| Column { index, name: title.into(), most: None };
            found.extend((0..titles.len()).filter(|&index| is(&titles[index])).map(plain));
        }
        let [column] = &found[..] else {
            let count = text::count(found.len(), "column");
            return Err(Error::new(format!("{} has {count} called `{title}`", people.sheet.label))
                .hint(format!(
                    "give the whole title of one; for scores it has {}",
                    listed(columns)
                )));
        };
        match targets.iter_mut().find(|(taken, _)| taken.index == column.index) {
            Some((_, earlier)) => {
                *earlier = (0..problems.len())
                    .filter(|p| earlier.contains(p) || summed.contains(p))
                    .collect()
            }
            None => targets.push((column.clone(), summed)),
        }
    }
    Ok(targets)
}

fn score_columns(people: &People) -> Vec<Column> {
    let titles = people.sheet.titles().iter().enumerate();
    let column = |(index, title): (usize, &String)| {
        let (name, most) = match people.lms {
            Some(Lms::Canvas) => canvas(people, index, title),
            Some(Lms::Moodle) => moodle(people, index, title),
            Some(Lms::Blackboard) => blackboard(title),
            Some(Lms::Brightspace) => brightspace(title),
            None => Some((title.as_str(), None)).filter(|_| is_for_numbers(people, index, title)),
        }?;
        Some(Column { index, name: name.trim().into(), most: most.filter(|&most| most > 0.0) })
    };
    titles.filter_map(column).collect()
}

type Found<'a> = Option<(&'a str, Option<f64>)>;

fn is_for_numbers(people: &People, index: usize, title: &str) -> bool {
    let fits = |cell: &str| matches!(cell, "" | "-") || number(cell).is_some();
    let key = title_key(title);
    !matches!(key.as_str(), "" | "section" | "group" | "notes" | "rootaccount")
        && role(&key).is_none()
        && people.sheet.rows.iter().all(|row| fits(row.get(index)))
}

/// `Lab 1 (5501)`, or a new assignment without a number. The sums that Canvas adds have none either.
fn canvas<'a>(people: &People, index: usize, title: &'a str) -> Found<'a> {
    const SUMS: [&str; 5] = ["currentscore", "finalscore", "currentpoints", "finalpoints", "grade"];
    let points = people.sheet.rows.iter().find(|row| is_points_row(row));
    let (name, key) = (canvas_assignment(title), title_key(title));
    let is_new = is_for_numbers(people, index, title) && !SUMS.iter().any(|sum| key.ends_with(sum));
    let most = points.and_then(|row| number(row.get(index)));
    name.or(is_new.then_some(title)).map(|name| (name, most))
}

/// `Grade`, which in any language stands before the maximum that every row repeats.
fn moodle<'a>(people: &People, index: usize, title: &'a str) -> Found<'a> {
    let (titles, rows) = (people.sheet.titles(), &people.sheet.rows);
    // Most rows are enough, as someone may have added a row of totals.
    let most = |index| {
        let first = rows.iter().find_map(|row| number(row.get(index)))?;
        let alike = rows.iter().filter(|row| number(row.get(index)) == Some(first));
        (2 * alike.count() >= rows.len()).then_some(first)
    };
    let titled = |key| titles.iter().position(|title| title_key(title) == key);
    let maximum =
        titled("maximumgrade").or_else(|| (3..titles.len()).rfind(|&i| most(i).is_some()));
    let grade = titled("grade").or_else(|| maximum?.checked_sub(1))?;
    (index == grade).then(|| (title, maximum.and_then(most)))
}

/// `Lab 1 [Total Pts: 100 Score] |1344236`.
fn blackboard(title: &str) -> Found<'_> {
    let (name, rest) = title.rsplit_once('[')?;
    let is_sum = matches!(title_key(name).as_str(), "total" | "weightedtotal" | "overallgrade");
    // `1,000` is a thousand, and `7,5` is not.
    let most = |word: &str| match word.split_once(',') {
        Some((high, low)) if low.len() == 3 => number(&[high, low].concat()),
        _ => number(word),
    };
    (!is_sum && !rest.contains("up to")).then(|| (name, rest.split([' ', ']', ':']).find_map(most)))
}

/// `Lab 1 Points Grade <Numeric MaxPoints:100 Weight:10>`.
fn brightspace(title: &str) -> Found<'_> {
    let lower = title.to_ascii_lowercase();
    let most = lower
        .split_once("maxpoints:")
        .and_then(|(_, rest)| rest.split([' ', '>']).find_map(number));
    Some((&title[..lower.find(" points grade")?], most))
}
