//! Checks the `[framework]` tables of `judge.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use globset::Glob;
use toml::Spanned;

use super::needs::bounded;
use super::spec::FrameworkSpec;
use super::toml_file::{TomlFile, suggest};
use crate::framework::{self, Framework, OwnFramework};
use crate::language::placeholders;
use crate::model::is_program_name;

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];

type Command = Spanned<Vec<Spanned<String>>>;

/// The built-in frameworks, and those that `file` defines.
pub fn read(
    written: &BTreeMap<Spanned<String>, FrameworkSpec>,
    file: &mut TomlFile,
) -> Vec<Arc<dyn Framework>> {
    let mut all = framework::builtin();
    for (id, spec) in written {
        if all.iter().any(|it| it.about().id == id.get_ref()) {
            file.fault(id, "a built-in framework has this name", "give yours another");
        }
        all.push(Arc::new(own(id.get_ref(), spec, file)));
    }
    all
}

fn own(id: &str, spec: &FrameworkSpec, file: &mut TomlFile) -> OwnFramework {
    let files = spec.files.get_ref().clone();
    if files.is_empty() || files.contains('/') || Glob::new(&files).is_err() {
        let hint = "write one such as \"*.bats\", without a folder";
        file.fault(&spec.files, "this is not a glob on a file's name", hint);
    }
    let commands =
        [("build", spec.build.as_ref()), ("list", spec.list.as_ref()), ("run", Some(&spec.run))];
    let [build, list, run] =
        commands.map(|(key, it)| it.map(|it| words(key, it, file)).unwrap_or_default());
    let has =
        |words: &[String], name| words.iter().flat_map(|it| placeholders(it)).any(|it| it == name);
    let chooses = has(&run, "test") || has(&run, "pattern");
    let makes = has(&build, "exe");
    let faults = [
        (
            spec.list.as_ref().filter(|_| !chooses).map(|_| &spec.run),
            "this does not say which test to run",
            "put {test} or {pattern} in it, or remove `list`",
        ),
        (
            Some(&spec.run).filter(|_| chooses && spec.list.is_none()),
            "nothing lists the tests that this runs",
            "add `list`, a command that prints their names",
        ),
        (
            spec.build.as_ref().filter(|_| !makes),
            "nothing of this build would be kept",
            "have it write to {exe}",
        ),
        (
            Some(&spec.run)
                .filter(|_| spec.build.is_none() && (has(&run, "exe") || has(&list, "exe"))),
            "nothing makes {exe}",
            "add `build`, a command that writes to {exe}",
        ),
    ];
    for (command, message, hint) in faults {
        command.into_iter().for_each(|it| file.fault(it, message, hint));
    }
    for name in bounded(&spec.programs, file).iter().filter(|it| !is_program_name(it.get_ref())) {
        file.fault(
            name,
            "this is not a plain name",
            "write just the name, with no path or version",
        );
    }
    let firsts = [&build, &list, &run]
        .into_iter()
        .filter_map(|it| it.first())
        .filter(|it| is_program_name(it));
    let programs = BTreeSet::from_iter(firsts.chain(spec.programs.iter().map(Spanned::get_ref)));
    let programs = programs.into_iter().cloned().collect();
    OwnFramework { id: id.to_owned(), files, build, list, run, format: spec.format, programs }
}

/// The words of the command `key`.
fn words(key: &str, command: &Command, file: &mut TomlFile) -> Vec<String> {
    let written = bounded(command.get_ref(), file);
    let words = Vec::from_iter(written.iter().map(|it| it.get_ref().clone()));
    if !words.first().is_some_and(|it| is_program_name(it) || (it == "{exe}" && key != "build")) {
        let hint =
            "write a list of words, with a program's plain name first: [\"bats\", \"{file}\"]";
        file.fault(command, "this does not begin with a program", hint);
    }
    let is_option =
        |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let shell = words.iter().position(|it| SHELLS.contains(&it.rsplit('/').next().unwrap_or(it)));
    let script = shell.and_then(|at| Some(at + words[at..].iter().position(is_option)? + 1));
    let known = OwnFramework::placeholders(key);
    for (index, word) in written.iter().enumerate() {
        // `${file}` would be filled in too.
        let text = word.get_ref();
        let after_dollar = known.iter().copied().filter(|it| text.contains(&format!("${{{it}}}")));
        for name in placeholders(text).chain(after_dollar) {
            if script == Some(index) && known.contains(&name) {
                let hint = format!(
                    "write \"$1\" in the script, and add the words \"sh\" and \"{{{name}}}\" after it"
                );
                file.fault(word, &format!("the shell would run {{{name}}} as code"), &hint);
            } else if script != Some(index) && !known.contains(&name) {
                let message = format!("`{key}` has no placeholder {{{name}}}");
                file.fault(word, &message, &suggest(name, known.iter().copied()));
            }
        }
    }
    words
}
