//! A test that is a shell command in a student's repository, as several graders have them.

use std::path::PathBuf;

use super::regexes::Dialect;
use super::shell;
use super::source::Source;
use crate::load::Settings;
use crate::text;

#[derive(Clone, Default)]
pub struct Test {
    pub name: String,
    pub setup: String,
    pub run: String,
    pub input: String,
    pub expected: Expected,
    /// `None` allows any.
    pub exit: Option<i64>,
    pub seconds: f64,
    pub points: f64,
    pub hidden: bool,
    /// Whether it runs pytest, whose tests share its points.
    pub is_shared: bool,
    /// Whether it earns its points only together with the test before it.
    pub continues: bool,
    /// Why it cannot be imported, where its format already shows that.
    pub obstacle: Option<String>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Expected {
    #[default]
    Nothing,
    /// This text, but for the white space at its ends.
    Trimmed(String),
    Contains(String),
    Regex(String, Dialect),
}

/// Where the tests ran.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub source: &'a Source,
    pub settings: &'a Settings,
    /// Whether `source` is what students have, and not the instructor's alone.
    pub is_public: bool,
    /// Whether a test finds the files that earlier ones left.
    pub shares_files: bool,
}

impl Test {
    /// Its setup and its command, to look through for names.
    pub fn commands(&self) -> String {
        format!("{}\n{}", self.setup, self.run)
    }

    /// The file that its command starts, if it begins with one.
    pub fn started(&self) -> Option<PathBuf> {
        shell::names(self.run.trim_start_matches('(').strip_prefix("./")?).next()
    }

    /// Its command with its input, as a step of another test.
    pub fn replayed(&self) -> String {
        match self.input.is_empty() {
            true => self.run.clone(),
            false => format!(
                "printf %s {} | {}",
                text::shell_words([&self.input]),
                shell::enclosed(&self.run)
            ),
        }
    }

    /// Its setup, with the start of its command if that compiles.
    pub fn build(&self) -> Option<String> {
        let parts = [Some(&*self.setup).filter(|it| !it.is_empty()), shell::build_part(&self.run)];
        match parts {
            [Some(setup), Some(own)] => Some(format!("{} && {own}", shell::enclosed(setup))),
            [setup, own] => setup.or(own).map(Into::into),
        }
    }
}

/// Names a comparison that is none of the format's three, of which `search` is the one that is taken.
pub fn unknown_comparison(test: &str, written: &str, search: &str) -> Option<String> {
    (!["", "exact", "regex", search].contains(&written)).then(|| {
        format!(
            "the test `{test}` has the unknown comparison `{written}`, which is read as `{search}`"
        )
    })
}
