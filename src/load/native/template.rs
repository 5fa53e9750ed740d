//! Makes a problem's cases from what they all have in common.

use toml::Spanned;

use super::cases::Discovery;
use super::given::{Base, KeptFiles, check_size, lies_in};
use super::loader::Loader;
use super::{derived, groups};
use crate::call::Harness;
use crate::error::Error;
use crate::load::Settings;
use crate::load::spec::Spec;
use crate::model::{Case, GroupTree, Prompts, Test};
use crate::submission::SourceFile;
use crate::text;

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
        template.run.files = self.common_files(spec);
        template
    }

    /// The files that every run finds. They cannot be what is kept from programs.
    fn common_files(&mut self, spec: &Spec) -> Vec<SourceFile> {
        let (base, mut files) = (Base { problem: self.dir, folder: self.dir }, Vec::new());
        for pattern in &spec.files {
            let found = base.matching(pattern.get_ref()).and_then(|found| {
                let is_kept =
                    |file: &&SourceFile| lies_in(self.dir, &["cases", "solutions"], &file.path);
                if let Some(kept) = found.iter().find(is_kept) {
                    let message =
                        format!("this would give {} to every program", text::path(&kept.path));
                    return Err((message, "keep such files outside cases/ and solutions/".into()));
                }
                files.extend(found);
                check_size(&files)
            });
            found.unwrap_or_else(|(message, hint)| self.file.fault(pattern, &message, &hint));
        }
        files
    }

    fn check_common_globs(&mut self, spec: &Spec, kept: &KeptFiles) {
        let base = Base { problem: self.dir, folder: self.dir };
        for glob in &spec.files {
            let files = base.matching(glob.get_ref()).unwrap_or_default();
            let checked = base
                .swept_up(glob.get_ref(), &files, false)
                .iter()
                .try_for_each(|it| kept.check(it));
            checked.unwrap_or_else(|(message, hint)| self.file.fault(glob, &message, &hint));
        }
    }

    /// Where cases call functions, the `allowed` languages are only those in which that works.
    pub fn languages_for_calls(
        &mut self,
        spec: &Spec,
        cases: &[Case],
        allowed: Option<Vec<String>>,
    ) -> Option<Vec<String>> {
        let Some(call) = cases.iter().find(|case| case.test.is_call()) else {
            return allowed;
        };
        let callable = self.languages.iter().filter(|language| Harness::of(language).is_some());
        let callable: Vec<_> = callable.map(|language| language.id.clone()).collect();
        let written = spec.languages.iter().flat_map(Spanned::get_ref);
        for id in written.filter(|id| !callable.contains(id.get_ref())) {
            let message = format!("{} has a `call`, which this language cannot take", call.label());
            self.file.fault(id, &message, &format!("allow only {}", text::list(&callable)));
        }
        if spec.build.is_some() {
            let error =
                Error::new(format!("{} has a `call`, and the problem a [build]", call.label()));
            self.file
                .errors
                .push(error.hint("remove [build]: a call loads the student's file itself"));
        }
        allowed.or(Some(callable))
    }

    /// The cases in their groups, and the points that are not assessed here.
    pub fn cases(
        &mut self,
        spec: &Spec,
        template: &Test,
        test_files: Vec<Case>,
        settings: &Settings,
    ) -> (Vec<Case>, GroupTree, f64) {
        let discovery = Discovery {
            problem: self.dir,
            template,
            groups: &spec.group,
            allows_missing_answers: settings.allows_missing_answers,
        };
        // A broken case makes its group look empty, so the groups' faults would mislead.
        let (mut cases, kept) = match discovery.cases() {
            Ok(found) => found,
            Err(error) => {
                self.file.errors.push(error);
                return Default::default();
            }
        };
        self.check_common_globs(spec, &kept);
        if !settings.allows_missing_answers {
            self.check_answers(&spec.check, &cases);
        }
        cases.extend(test_files);
        cases.sort_by_key(|case| !case.is_sample());
        let (errors_before, in_folders) = (self.file.errors.len(), cases.len());
        for group in &spec.group {
            let derived = derived::cases_of(group, &mut self.file, &cases[..in_folders]);
            cases.extend(derived);
        }
        let (groups, unassessed) = groups::arrange(spec, &mut self.file, &mut cases);
        let all_withheld = unassessed > 0.0 && groups.points() == 0.0;
        if cases.is_empty() && !all_withheld {
            let hint = "add cases/sample/1.in, and its expected output as cases/sample/1.out";
            self.file
                .errors
                .splice(errors_before.., [Error::about(self.dir, "has no cases").hint(hint)]);
        }
        for (id, _) in groups.iter().filter(|(_, group)| group.points > 0.0) {
            let mut own = cases.iter().filter(|case| case.group == id).peekable();
            if let Some(first) = own.peek().copied().filter(|_| own.all(|it| it.weight() == 0.0)) {
                let error =
                    Error::about(first.input_path(), "gives every case of a group weight 0");
                self.file
                    .errors
                    .push(error.hint("give one of them a weight, or the group 0 points"));
            }
        }
        (cases, groups, unassessed)
    }
}
