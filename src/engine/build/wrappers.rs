//! Scripts that stand in for the compilers, to give flags to a build whose command is not ours.

use std::collections::BTreeSet;
use std::path::Path;

use regex::bytes::regex;

use super::compile::write_file;
use super::stage::Staged;
use super::toolchain::Toolchain;
use crate::engine::Key;
use crate::engine::host::Host;
use crate::error::Result;
use crate::language::{Language, Tool};
use crate::submission::is_makefile;
use crate::text;

/// The names by which builds call a compiler of C or C++.
const COMPILERS: [&str; 8] = ["cc", "c++", "gcc", "g++", "clang", "clang++", "c89", "c99"];
/// At most this many more names of compilers are taken from one Makefile.
const MAX_NAMED_COMPILERS: usize = 20;

/// Puts the `script` of each compiler first on PATH, whatever the `staged` Makefiles and `command`
/// call it. A script is given what it stands in for, which may be an earlier script.
pub fn wrap_compilers(
    host: &Host,
    toolchain: &mut Toolchain,
    staged: &mut Staged,
    command: &mut String,
    script: impl Fn(&Path) -> String,
) -> Result<()> {
    let (named, extras) = (call_by_name(staged, command), &mut toolchain.extras);
    let mut scripts = Vec::new();
    for name in BTreeSet::from_iter(named.iter().map(String::as_str).chain(COMPILERS)) {
        let Some(tool) = Tool::find(name) else { continue };
        let earlier =
            extras.first_on_path.as_ref().map(|it| it.join(name)).filter(|it| it.exists());
        scripts.push((name, script(&earlier.unwrap_or(tool.program))));
        extras.trees.extend(tool.trees);
    }
    let key = Key::new("compiler wrappers").value(&scripts).finish();
    let folder = host.cache.ensure_build(&key, |folder| {
        scripts.iter().try_for_each(|(name, it)| write_file(&mut it.as_bytes(), &folder.join(name)))
    })?;
    extras.trees.extend(extras.first_on_path.replace(folder));
    Ok(())
}

/// A script that gives a source the further tries that the commands of `language` would, each with
/// the flags `headers`. The build's own flags come last, so that they win. If no try succeeds, the
/// message is that of the build's own.
pub fn with_fallbacks(compiler: &Path, language: &Language, headers: &BTreeSet<String>) -> String {
    let compiler = text::shell_words([compiler.to_string_lossy()]);
    let attempt = |command: &Vec<String>| {
        let is_of_dialect = |word: &&String| {
            ["-std=", "-f", "-include", "-W", "-D"].iter().any(|it| word.starts_with(it))
        };
        format!(
            "try {} \"$@\"\n",
            text::shell_words(command.iter().filter(is_of_dialect).chain(headers))
        )
    };
    let ending = |it: &String| format!("*{}*", text::shell_words([format!(".{it} ")]));
    let sources = Vec::from_iter(language.extensions.iter().map(ending)).join("|");
    let fallback = attempt(&language.fallback);
    let others = String::from_iter(language.builds_in_other_standards().iter().map(attempt));
    format!(
        r#"#!/bin/sh
case " $* " in {sources}) ;; *) exec {compiler} "$@";; esac
exec 3>&1
tell() {{ [ -z "$1" ] || printf '%s\n' "$1" >&2; exit "$2"; }}
try() {{ said=$({compiler} "$@" 2>&1 >&3) && tell "$said" 0; }}
try "$@"
first=$said
{fallback}case " $* " in *" -std=c2x "*|*" -std=gnu2x "*) ;; *" -std="*|*" -ansi "*) tell "$first" 1;; esac
{others}tell "$first" 1
"#
    )
}

/// Has the Makefiles and `command` call each compiler by its name alone, and returns the names.
fn call_by_name(staged: &mut Staged, command: &mut String) -> BTreeSet<String> {
    // A compiler may be named with its folder and its version.
    let compiler = regex!(
        r#"(?m-u)(^|[\s=@("'])(?:/usr/local/bin/|/usr/bin/|/bin/)?((?:clang\+\+|clang|gcc|g\+\+|c\+\+|cc)(?:-\d+)?)"#
    );
    let mut names = BTreeSet::new();
    let mut rewrite = |text: &[u8]| {
        let found = compiler.captures_iter(text).take(MAX_NAMED_COMPILERS);
        names.extend(found.map(|it| String::from_utf8_lossy(&it[2]).into_owned()));
        compiler.replace_all(text, &b"${1}${2}"[..]).into_owned()
    };
    for (_, content) in staged.files.iter_mut().filter(|(name, _)| is_makefile(name)) {
        *content = rewrite(content);
    }
    *command = String::from_utf8_lossy(&rewrite(command.as_bytes())).into_owned();
    names
}
