//! What a problem says of its submissions: their files, their names and their build.

use std::path::{Component, Path};

use super::loader::Loader;
use crate::load::needs::bounded;
use crate::load::spec::{RunSpec, Spec};
use crate::model::{BuildCommand, Case, Include, Start};
use crate::submission::Pattern;
use crate::text;

impl Loader<'_> {
    pub fn submit(&mut self, spec: &Spec) -> Vec<Pattern> {
        let Some(list) = &spec.submit else { return Vec::new() };
        if list.get_ref().is_empty() {
            let hint = "name some, or leave the key out to have the program found by its name";
            self.file.fault(list, "no file is to be handed in", hint);
        }
        let (given, mut patterns) = (self.dir.join("include").join(Include::DEFAULT), Vec::new());
        for written in bounded(list.get_ref(), &mut self.file) {
            let name = written.get_ref().trim_start_matches("./");
            let mut parts = Path::new(name).components();
            if name.is_empty() || !parts.all(|part| matches!(part, Component::Normal(_))) {
                let hint = "write one such as \"list.c\" or \"src/*.c\"";
                self.file.fault(written, "this is not a name within a submission", hint);
            } else if given.join(name).is_file() {
                let message = "include/default/ has this file, which would replace the student's";
                self.file.fault(written, message, "take it out of include/default/");
            } else {
                match Pattern::new(name) {
                    Ok(pattern) => patterns.push(pattern),
                    Err(why) => {
                        let hint = "write one such as \"*.c\" or \"src/**/*.java\"";
                        self.file.fault(written, &format!("this is not a glob: {why}"), hint);
                    }
                }
            }
        }
        let is_header = |name: &Path| self.languages.iter().any(|it| it.is_header(name));
        let is_code = |name: &Path| self.languages.of(name).is_some() || is_header(name);
        let has_code = patterns.iter().any(|it| it.ending().is_none_or(|name| is_code(&name)));
        if !has_code && !patterns.is_empty() && spec.build.is_none() {
            let hint = "name the sources too, add their [language], or say how to [build] them";
            self.file.fault(list, "none of these is a source in any language", hint);
        }
        patterns
    }

    pub fn forbid(&mut self, spec: &Spec) -> Vec<String> {
        let names = bounded(&spec.forbid, &mut self.file);
        let is_part = |c: char| c.is_alphanumeric() || "_.:/<>+$-".contains(c);
        for name in names {
            let written = name.get_ref();
            if !written.chars().all(is_part) || !written.contains(char::is_alphabetic) {
                let hint = "write one such as \"sorted\", \"std::sort\" or \"string.h\"";
                self.file.fault(name, "this is not a name", hint);
            }
        }
        names.iter().map(|name| name.get_ref().clone()).collect()
    }

    pub fn build(&mut self, id: &str, spec: &Spec, cases: &[Case]) -> Option<BuildCommand> {
        let written = spec.build.as_ref()?;
        let command = written.command.as_ref().map(|it| (it.span(), it.get_ref()));
        let (mut run, mut has_program) = (None, true);
        match written.run.as_ref().map(|it| (it.span(), it.get_ref())) {
            Some((span, RunSpec::Command(text))) => run = Some((span, text)),
            Some((span, RunSpec::HasProgram(false))) => {
                has_program = false;
                let starts =
                    |it: &&Case| matches!(it.test.run.start, Start::Program | Start::ByName);
                if let Some(case) = cases.iter().find(starts) {
                    self.file.fault_at(
                        span,
                        format!("{} has no `run`", case.label()),
                        "give it one, or name the program here",
                    );
                }
            }
            _ => {}
        }
        for (span, text) in command.iter().chain(&run) {
            if text.trim().is_empty() || text.contains('\0') {
                self.file.fault_at(
                    span.clone(),
                    "this is no command",
                    "write it as you would type it",
                );
            }
        }
        let own_name = || text::shell_words([format!("./{id}")]);
        Some(BuildCommand {
            command: command.map_or(BuildCommand::NONE, |(_, text)| text).to_owned(),
            run: match has_program {
                true => run.map_or_else(own_name, |(_, text)| text.trim().to_owned()),
                false => BuildCommand::NONE.to_owned(),
            },
        })
    }
}
