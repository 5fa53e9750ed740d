//! The reference solution, where a handout is asked to have it.

use super::handout::Handout;
use crate::error::{Error, Result};
use crate::export::{parts, unit};
use crate::model::Problem;

impl Handout<'_> {
    pub fn add_reference(&mut self, problem: &Problem) -> Result<()> {
        let Some(reference) = problem.reference() else {
            self.warnings.push(format!("{} has no reference solution to hand out", problem.id));
            return Ok(());
        };
        let takes_answers = !problem.questions.is_empty();
        if takes_answers && reference.open(&problem.known_languages)?.is_answers() {
            let error = Error::about(&reference.path, "holds the answers to the secret cases");
            return Err(error.hint("leave out --with-reference"));
        }
        let mut files = match problem.wanted().filter(|_| !takes_answers) {
            Some(_) => {
                let mut own = reference.open(&problem.known_languages)?.files().into_owned();
                // The author's project may keep all the tests, which no build takes from there.
                own.retain(|it| !unit::is_left_out(problem, &it.name));
                own.iter().map(|file| parts::file(problem, &file.path)).collect()
            }
            None => parts::program(problem, reference, self.languages)?,
        };
        if let Some(copy) = files.iter().find(|file| {
            (problem.tests.is_some() || takes_answers)
                && !self.secrets.hidden_originals(&file.path).is_empty()
        }) {
            let hint = "take it out of the reference, or leave out --with-reference";
            return Err(Error::about(&copy.path, "is a copy of a hidden file").hint(hint));
        }
        let sources = files.iter().filter_map(|file| file.path.canonicalize().ok());
        self.released.extend(sources.filter(|real| !self.secrets.cases.contains(real)));
        // Without [solutions], only its name makes it the reference.
        let own = parts::file(problem, &reference.path).name;
        let extension = own.extension().filter(|_| reference.path.is_file()).unwrap_or_default();
        let usual = parts::folder_of(problem).join(problem.format.reference_path);
        let named = match usual.ends_with("*") {
            true => usual.with_file_name(reference.name()),
            false => usual.with_extension(extension),
        };
        for file in &mut files {
            let Ok(below) = file.name.strip_prefix(&own) else { continue };
            file.name = named.iter().chain(below).collect();
        }
        self.add_needed(problem, "reference", &files)
    }
}
