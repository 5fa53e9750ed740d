//! What each LMS does with an uploaded score, where that is not to record it as it is.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::columns::{ScoreColumn, moodle_grade_column};
use super::lms::Lms;
use super::people::{PeopleTable, canvas_assignment};
use super::sheet::{number, title_key};
use super::student::HANDED_IN_NOTHING;
use super::worksheet;
use crate::error::{Error, Result};
use crate::results::{Identity, ProgramResult, StudentInfo};
use crate::text;
use crate::units::Points;

/// Canvas takes a column for one of its own sums if the title has one of these, in this case.
const CANVAS_SUMS: [&str; 8] = [
    "Current Score",
    "Current Points",
    "Current Grade",
    "Final Score",
    "Final Points",
    "Final Grade",
    "Override Score",
    "Override Grade",
];
/// The words that stand in a column of points where there are none, as their `title_key`.
const NO_POINTS: [&str; 6] = ["", "ex", "na", "needsgrading", "inprogress", "exempt"];
/// The ways in which a Blackboard column may show something other than points.
const BLACKBOARD_DISPLAYS: [&str; 4] = ["Percentage]", "Letter]", "Text]", "Incomplete]"];
/// What Moodle writes under `Grade can be changed` for a locked grade, in its commonest languages.
const MOODLE_NO: [&str; 8] = ["no", "nein", "non", "não", "nee", "nie", "нет", "否"];

/// Whether `cell` says that its student is excused.
pub fn is_excusal(cell: &str) -> bool {
    ["ex", "exempt", "excused"].contains(&&*title_key(cell))
}

/// Whether `cell` has a word such as `Needs Grading` or `N/A`, which says something of its student.
pub fn is_remark(cell: &str) -> bool {
    number(cell).is_none() && !title_key(cell).is_empty()
}

/// Fails if the LMS would skip every number in `table`.
pub fn check_takes_numbers(table: &PeopleTable) -> Result<()> {
    let sheet = &table.sheet;
    // In any language, a scale's items stand a line each in every row, in place of a maximum.
    let lists_items = |column| {
        let first = sheet.rows.first().map_or("", |row| row.get(column));
        first.contains('\n') && sheet.rows.iter().all(|row| row.get(column) == first)
    };
    let has_scale = || {
        sheet.column("scale").is_some()
            || (moodle_grade_column(table).is_none() && (0..sheet.titles().len()).any(lists_items))
    };
    if table.lms != Some(Lms::Moodle) || !has_scale() {
        return Ok(());
    }
    Err(Error::new(format!(
        "{} is graded on a scale, so Moodle would skip every score",
        sheet.label
    ))
    .hint("set the assignment's grade type to Point, and download the worksheet again"))
}

pub fn guess_warning(column: &ScoreColumn) -> Option<String> {
    column.is_guess.then(|| {
        format!(
            "`{}` is filled in on a guess from its title: if another column is meant, give that \
             with --column",
            column.label
        )
    })
}

/// Why the LMS may not take `column` as points, with the remedy.
pub fn column_warning(table: &PeopleTable, column: &ScoreColumn) -> Option<String> {
    let title = &table.sheet.titles()[column.index];
    let Some(lms) = table.lms else {
        // Only a gradebook adds the way in which it shows a grade to a title, as Moodle's `(Real)`.
        return title.ends_with(')').then(|| {
            format!("the export gives no maximum for `{title}`, so the scores are not scaled")
        });
    };
    let name = lms.name();
    let people = table.sheet.rows.iter().filter(|row| table.identity(row) != Identity::default());
    let is_word = |cell: &&str| number(cell).is_none() && !NO_POINTS.contains(&&*title_key(cell));
    let word = people.map(|row| row.get(column.index)).find(is_word);
    let sum = CANVAS_SUMS.iter().find(|sum| title.contains(**sum));
    let shows_no_points = BLACKBOARD_DISPLAYS.iter().any(|display| title.contains(display));
    let as_points = format!("have {name} show it as points, and export again");
    Some(match (lms, sum, word) {
        (Lms::Canvas, Some(sum), _) => format!(
            "Canvas will not import `{title}` as an assignment, as it has `{sum}` in its title: \
             rename the assignment in Canvas, and export again"
        ),
        (Lms::Canvas, ..) if canvas_assignment(title).is_none() => format!(
            "`{title}` ends in no assignment's number, so Canvas will offer to make a new one, \
             unless one has just this title: create the assignment first, and export again"
        ),
        (Lms::Moodle, ..) if moodle_grade_column(table).map(|it| it.0) != Some(column.index) => {
            format!("Moodle reads no grade from `{title}`: leave out --column")
        }
        (Lms::Blackboard, ..) if !title.contains('|') => format!(
            "`{title}` ends in no column's number, so Blackboard will make a new column of text: \
             create the column first, and download it again"
        ),
        (Lms::Blackboard, ..) if shows_no_points => {
            format!("`{title}` is not in points, so Blackboard may misread them: {as_points}")
        }
        (Lms::Brightspace, ..) if !title_key(title).contains("pointsgrade") => format!(
            "Brightspace reads points only from a `Points Grade` column, which `{title}` is not: \
             export again with points"
        ),
        (_, _, Some(word)) => format!(
            "`{title}` holds grades such as `{word}`, so {name} may drop or misread points: \
             {as_points}"
        ),
        _ if column.max_score.is_none() => format!(
            "the export gives no maximum for `{title}`, so the scores are not scaled: check that \
             it has the same maximum in {name}"
        ),
        _ => return None,
    })
}

/// A row of the export, and the student whose scores it is to get.
pub struct Recipient<'a> {
    pub row: usize,
    pub student: &'a StudentInfo,
    pub results: &'a [ProgramResult],
    /// Who the export says that the row is.
    pub listed: &'a Identity,
    /// A score for each column that is filled.
    pub scores: Vec<Option<Points>>,
}

impl Recipient<'_> {
    /// The name that Canvas filed this work under, if it is not the uploader's and so is a group's.
    fn canvas_group(&self) -> Option<&str> {
        let identity = &self.student.identity;
        // The id may be the roster's. The name of a plain folder or file is also a handle.
        let filed = identity.names.last().filter(|name| {
            identity.has_id_from(Lms::Canvas.name()) && !identity.handles.contains(name)
        })?;
        let is_own = self.listed.names.iter().any(|name| letters(name) == letters(filed));
        (!is_own && !self.listed.names.is_empty()).then_some(filed)
    }
}

/// Whether nothing was judged or decided for the student with these `results`.
pub fn is_blank(results: &[ProgramResult]) -> bool {
    results.iter().all(|it| it.program.is_none() && it.marks.iter().all(|it| it.score.is_none()))
}

/// A name's letters in order, which are the same however its parts are arranged.
fn letters(name: &str) -> Vec<char> {
    let mut letters: Vec<_> = name.to_lowercase().nfkd().filter(|c| c.is_alphanumeric()).collect();
    letters.sort();
    letters
}

/// The names of some students, and what the LMS will do to their scores.
pub type RowWarning = (Vec<String>, &'static str);

/// Canvas gives a change in one member's cell to the whole group, even a change to nothing. So
/// where it has group work, this takes out those who have no work of their own to show.
pub fn take_possible_teammates(table: &PeopleTable, all: &mut Vec<Recipient<'_>>) -> RowWarning {
    let has_groups =
        table.lms == Some(Lms::Canvas) && all.iter().any(|it| it.canvas_group().is_some());
    let taken = all.extract_if(.., |it| has_groups && is_blank(it.results));
    let message = "they may be in a group, to which Canvas would give their score too, so \
                   upload.csv leaves their rows as they were";
    (taken.map(|it| it.student.id.clone()).collect(), message)
}

/// Takes out the absent students who submitted according to the worksheet. Only `merge` meets
/// them, if the shards were graded without it.
pub fn take_false_absences(table: &PeopleTable, all: &mut Vec<Recipient<'_>>) -> RowWarning {
    let statuses = worksheet::statuses(table);
    let taken = all.extract_if(.., |it| {
        statuses[it.row].is_submitted
            && is_blank(it.results)
            && it.student.notes.iter().any(|note| note == HANDED_IN_NOTHING)
    });
    let message = "the worksheet says that they submitted, but their work was not graded, so \
                   upload.csv leaves their rows as they were";
    (taken.map(|it| it.student.id.clone()).collect(), message)
}

/// Canvas and Moodle may have a late policy of their own, which knows no extension or free day of ours.
pub fn second_penalty(table: &PeopleTable, recipients: &[Recipient<'_>]) -> RowWarning {
    let is_late =
        |it: &StudentInfo| it.late || it.lateness.as_ref().is_some_and(|it| it.marked_late);
    let has_policies = matches!(table.lms, Some(Lms::Canvas | Lms::Moodle));
    let late = recipients.iter().map(|it| it.student).filter(|it| has_policies && is_late(it));
    let message = "lateness is already counted in upload.csv, and the LMS may take a penalty again: \
                   turn off its own late policy before you upload";
    (late.map(|it| it.id.clone()).collect(), message)
}

/// What the LMS will do with the rows of `recipients`, other than record them.
pub fn row_warnings(table: &PeopleTable, recipients: &[Recipient<'_>]) -> Vec<RowWarning> {
    let those = |test: &dyn Fn(&Recipient<'_>) -> bool| {
        recipients.iter().filter(|it| test(it)).map(|it| it.student.id.clone()).collect()
    };
    match table.lms {
        Some(Lms::Canvas) => vec![
            (
                those(&|it| it.canvas_group().is_some()),
                "this looks like a group's work, and Canvas gives its score to every member, \
                 unless the assignment grades them individually",
            ),
            (
                unequal_groups(table, recipients),
                "one group has different scores, and Canvas gives one of them to every member: \
                 have the assignment grade students individually before you upload",
            ),
        ],
        Some(Lms::Moodle) => {
            // The column follows the grade and its maximum.
            let translated = || moodle_grade_column(table).map(|(grade, _)| grade + 2);
            let column = table.sheet.column("gradecanbechanged").or_else(translated);
            let is_locked = |it: &Recipient<'_>| {
                let cell = column.map(|column| title_key(table.sheet.rows[it.row].get(column)));
                cell.is_some_and(|cell| MOODLE_NO.contains(&&*cell))
            };
            vec![
                (those(&is_locked), "Moodle will skip a locked grade: unlock it before you upload"),
                (
                    those(&|it| it.scores.contains(&Some(Points::ZERO))),
                    "some versions of Moodle skip a grade of 0: check it after you upload",
                ),
            ]
        }
        _ => Vec::new(),
    }
}

/// The members of each group whose scores differ. A group is known by a column of the export, by
/// the name on its work, or by a program that counts for several students.
fn unequal_groups(table: &PeopleTable, recipients: &[Recipient<'_>]) -> Vec<String> {
    let (columns, mut groups) = (table.group_columns(), BTreeMap::<&str, Vec<_>>::new());
    for member in recipients {
        let listed = columns.iter().map(|&column| table.sheet.rows[member.row].get(column));
        let programs = member.results.iter().filter_map(|result| result.program.as_deref());
        for key in listed.chain(member.canvas_group()).chain(programs).filter(|it| !it.is_empty()) {
            groups.entry(key).or_default().push(member);
        }
    }
    let differ = |members: &&Vec<&Recipient<'_>>| {
        members.iter().any(|member| member.scores != members[0].scores)
    };
    let ids = groups.values().filter(differ).flatten().map(|member| member.student.id.clone());
    let mut ids = Vec::from_iter(BTreeSet::from_iter(ids));
    ids.sort_by(|a, b| text::natural_order(a, b));
    ids
}

/// What holds for every upload to this LMS, and cannot be seen in the export.
pub fn reminder(table: &PeopleTable, students: &[StudentInfo]) -> Option<&'static str> {
    let is_anonymous =
        |it: &StudentInfo| it.identity.names.is_empty() && it.id.starts_with("anon_");
    match table.lms? {
        Lms::Canvas if students.iter().any(is_anonymous) => {
            Some("Canvas imports no scores for an anonymous assignment until it is posted.")
        }
        Lms::Moodle => Some(
            "Moodle skips grades that changed after the worksheet was downloaded, so download it \
             again for a second upload.",
        ),
        _ => None,
    }
}
