//! Guesses which earlier test wrote a file that the repository lacks, and that no command has as its
//! output. A student's program must have written it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::shell;
use super::shell_test::{Site, Test};
use super::source::{extension, naming};
use crate::submission::is_data;

/// The tests to repeat before the one at `index`: those that give such a file of its own to another
/// program, or else the last one, if this only looks at the file.
pub fn writers(site: Site<'_>, tests: &[Test], index: usize) -> Vec<usize> {
    let (test, mut wanted) = (&tests[index], wanted(site, tests, index));
    // In `./sort in.txt out.txt && diff out.txt right.txt`, the first step writes for the second.
    wanted.retain(|name| {
        let mut uses = steps_with(test, name);
        uses.next().is_none_or(shell::only_views) || uses.next().is_none()
    });
    let mut programs = (0..index).filter(|&at| !shell::only_views(&tests[at].run));
    let may_write = |at: &usize| {
        let given =
            |name: &PathBuf| Some((user(site, &tests[*at], name)?, user(site, test, name)?));
        wanted.iter().filter_map(given).any(|(earlier, own)| earlier != own)
    };
    let naming = Vec::from_iter(programs.clone().filter(may_write));
    match naming.is_empty() && shell::only_views(&test.run) && !wanted.is_empty() {
        true => Vec::from_iter(programs.next_back()),
        false => naming,
    }
}

/// Names the files that several tests give to one program. It may keep its state there, or only read
/// them, and to repeat it for nothing would cost it its time.
pub fn loss(site: Site<'_>, tests: &[Test]) -> Option<String> {
    let is_shared = |index: usize, name: &Path| {
        let (test, earlier) = (&tests[index], &tests[..index]);
        let own = user(site, test, name).filter(|_| !shell::only_views(&test.run));
        own.is_some() && earlier.iter().any(|it| user(site, it, name) == own)
    };
    let shared = (0..tests.len())
        .flat_map(|at| wanted(site, tests, at).into_iter().filter(move |it| is_shared(at, it)));
    let what = "no case finds what an earlier test wrote to these, if that matters";
    naming(what, &BTreeSet::from_iter(shared))
}

/// Those files that the test at `index` names.
fn wanted(site: Site<'_>, tests: &[Test], index: usize) -> Vec<PathBuf> {
    let (test, only_views) = (&tests[index], shell::only_views(&tests[index].run));
    let written = Vec::from_iter(tests.iter().flat_map(|it| shell::outputs(&it.commands())));
    let is_unexplained = |name: &PathBuf| {
        (is_data(&extension(name)) || (only_views && name.extension().is_some()))
            && !site.source.has(name)
            && site.settings.languages.of(name).is_none()
            && !written.contains(name)
            && test.started().as_ref() != Some(name)
    };
    shell::inputs(&test.commands()).into_iter().filter(is_unexplained).collect()
}

/// The script or the program to which `test` first gives the file `name`.
fn user(site: Site<'_>, test: &Test, name: &Path) -> Option<PathBuf> {
    let step = steps_with(test, name).next()?;
    let is_script =
        |it: &PathBuf| extension(it) == "sh" || site.settings.languages.of(it).is_some();
    shell::names(step).find(is_script).or_else(|| shell::names(step).next())
}

fn steps_with<'a>(test: &'a Test, name: &Path) -> impl Iterator<Item = &'a str> {
    let steps = shell::steps(&test.run).into_iter().map(|(step, _)| step);
    steps.filter(move |step| shell::names(step).any(|it| it == name))
}
