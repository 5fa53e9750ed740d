//! What a student's name opens in the instructor's page: who they are, and how their total is made.

use askama::Template;

use super::grid::GridRow;
use super::prose::prose;
use super::style::tone;
use super::url::encoded;
use crate::report::{arithmetic, wording};
use crate::results::Report;

#[derive(Template)]
#[template(path = "overview.html")]
pub struct Overview<'a> {
    pub report: &'a Report,
    pub row: &'a GridRow<'a>,
    /// Whether the students' feedback files lie in a folder beside the page.
    pub has_feedback: bool,
}

impl Overview<'_> {
    /// Their other names, their logins and addresses, and where they belong.
    fn facts(&self) -> String {
        let student = self.row.student;
        let shown = [&student.id, wording::student_name(student)];
        let aliases = student.identity.aliases().filter(|it| !shown.contains(it)).map(Into::into);
        let sections = student.identity.sections.iter().map(|it| format!("section {it}"));
        let group = student.group.iter().map(|it| format!("group {it}"));
        Vec::from_iter(aliases.chain(sections).chain(group)).join(" · ")
    }

    fn feedback_address(&self) -> Option<String> {
        let name = encoded(&self.row.student.feedback);
        (self.has_feedback && !name.is_empty()).then(|| format!("feedback/{name}.html"))
    }
}
