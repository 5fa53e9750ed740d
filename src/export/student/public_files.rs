//! The handout of a problem in another format than ours.

use super::handout::Handout;
use crate::error::Result;
use crate::export::parts;
use crate::load::PublicFiles;
use crate::model::Problem;
use crate::text;

impl Handout<'_> {
    /// A problem without a spec to rewrite goes out as its loader says, with all its points withheld.
    pub fn add_public_files(&mut self, whole: &Problem, part: &mut Problem) -> Result<()> {
        part.groups.groups.iter_mut().for_each(|group| group.points = 0.0);
        part.unassessed = whole.groups.points() + whole.unassessed;
        let PublicFiles { settings, samples, statements, left_out, attachments } =
            PublicFiles::of(part)?;
        self.warnings.extend(left_out.iter().map(|path| {
            format!("{} is left out: a statement is named like problem.en.md", text::path(path))
        }));
        for (path, text) in settings {
            self.bundle.write(parts::file(whole, &path).name, text)?;
        }
        for path in &samples {
            self.bundle.copy(parts::file(whole, path).name, path)?;
        }
        // Where students hand in outputs, an input is what they must be given.
        if !whole.questions.is_empty() {
            self.released.extend(whole.cases.iter().flat_map(|it| it.input_path().canonicalize()));
            self.warnings.extend(attachments.is_empty().then(|| {
                format!(
                    "{} takes answers, but its inputs stay behind; put copies in attachments/",
                    whole.id
                )
            }));
        }
        for path in &attachments {
            self.add_optional(path, &[parts::file(whole, path)])?;
        }
        for path in &statements {
            let file = parts::file(whole, path);
            match path.extension().is_some_and(|it| it == "pdf") {
                true => _ = self.add_optional(path, &[file])?,
                false => self.add_statement(whole, path, &file.name)?,
            }
        }
        if part.cases.is_empty() {
            self.warnings
                .push(format!("{} has no sample to run, so students can check nothing", whole.id));
        } else if part.check().checker().is_some() {
            self.to_try.push(part.clone());
        }
        Ok(())
    }
}
