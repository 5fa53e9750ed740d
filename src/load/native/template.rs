//! Makes a problem's cases from what they all have in common.

use toml::Spanned;

use super::loader::Loader;
use super::{cases, groups};
use crate::error::Error;
use crate::load::Settings;
use crate::load::spec::Spec;
use crate::model::{Case, GroupTree, Prompts, Test};

impl Loader<'_> {
    /// What all the cases have in common.
    pub fn template(&mut self, spec: &Spec) -> Test {
        let mut template = Test::default();
        template.expect.check = self.check(&spec.check);
        let io = [&spec.io.input, &spec.io.output];
        if template.expect.check.interactor().is_some() {
            for name in io.into_iter().flatten() {
                let hint =
                    "remove it: the program talks to the interactor through stdin and stdout";
                self.file.fault(name, "an interactive problem has no [io] files", hint);
            }
        }
        for written in io.into_iter().flatten() {
            let name = written.get_ref().as_str();
            if name.contains(['/', '\0']) || ["", ".", ".."].contains(&name) {
                let hint = "write one such as \"maze.in\"";
                self.file.fault(written, "this is not a plain file name", hint);
            }
        }
        if let Some(prompts) = &spec.check.prompts {
            template.expect.prompts = *prompts.get_ref();
            let has_no_terminal =
                template.expect.check.interactor().is_some() || io.iter().any(|it| it.is_some());
            if has_no_terminal && template.expect.prompts != Prompts::Compare {
                let hint = "remove it: it is for a program that reads stdin and prints to stdout";
                self.file.fault(
                    prompts,
                    "this key has no effect beside [io] or an interactor",
                    hint,
                );
            }
        }
        [template.run.input_file, template.expect.output_file] =
            io.map(|name| name.clone().map(Spanned::into_inner));
        template
    }

    /// The cases in their groups, and the points that are withheld.
    pub fn cases(
        &mut self,
        spec: &Spec,
        template: &Test,
        settings: &Settings,
    ) -> (Vec<Case>, GroupTree, f64) {
        let needs_expected =
            template.expect.check.interactor().is_none() && !settings.allows_missing_answers;
        let mut found = cases::discover(&self.dir.join("cases"), template, needs_expected);
        let (errors_before, cases) = (self.file.errors.len(), found.as_deref_mut());
        let (groups, unassessed) = groups::arrange(spec, &mut self.file, cases.unwrap_or_default());
        let all_withheld = unassessed > 0.0 && groups.points() == 0.0;
        if found.as_ref().is_ok_and(Vec::is_empty) && !all_withheld {
            let hint = "add cases/sample/1.in, and its expected output as cases/sample/1.out";
            found = Err(Error::about(self.dir, "has no cases").hint(hint));
        }
        if let Err(error) = &found {
            // A broken case makes its group look empty, so the groups' faults would mislead.
            self.file.errors.splice(errors_before.., [error.clone()]);
        }

        (found.unwrap_or_default(), groups, unassessed)
    }
}
