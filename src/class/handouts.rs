//! The programs that came with the assignment, such as the `tests/brute.py` of every repository.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::sync::Arc;

use super::entry::Intake;
use super::gather::Gathered;
use super::student::Student;
use crate::submission::{
    Alternatives, Candidate, Match, SourceFile, is_auxiliary, is_old_copy, is_starter,
};
use crate::units::MIB;
use crate::{disk, text};

/// Two students may have one file because they worked together.
const MIN_HOLDERS: usize = 3;

/// What tells two copies of a file apart.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    /// Its name without its folders.
    name: OsString,
    /// A digest of its content without any white space.
    words: blake3::Hash,
    /// The same with the white space that changes what it does, unlike that of git and editors.
    meaning: blake3::Hash,
}

/// How others' copies of a common file differ from it. Theirs may be what was handed out, and the
/// common one the repair that most have made.
#[derive(Clone, Copy)]
struct Variants {
    /// Whether one differs only in white space that matters.
    in_layout: bool,
    at_all: bool,
}

/// Keeps a program that was handed out from earning points. Only a person may take it for the
/// student's, and nobody is asked where it cannot be the class's common answer: if it is a test or
/// an example, or a starter that nobody has otherwise and that loses points.
pub fn set_aside(students: &mut [Student], intake: &Intake) {
    let handouts = find(students, intake);
    if handouts.is_empty() {
        return;
    }
    let was_given =
        |file: &SourceFile| identity(file, intake).is_some_and(|it| handouts.contains_key(&it));
    let may_be_mended = |file: &SourceFile, is_for_editing: bool| {
        let variants = identity(file, intake).and_then(|it| handouts.get(&it));
        variants.is_some_and(|it| it.in_layout || (is_for_editing && it.at_all))
    };
    let are_handouts = |files: &[SourceFile]| {
        let mut code = files.iter().filter(|it| is_code(it, intake)).peekable();
        code.peek().is_some() && code.all(was_given)
    };
    let is_handout = |candidate: &Candidate| are_handouts(&candidate.files());
    for Student { programs, alternatives, info, gathered, .. } in students {
        for (index, (program, all)) in programs.iter_mut().zip(alternatives).enumerate() {
            let all = Arc::make_mut(all);
            all.untried.retain(|it| !it.document.as_ref().is_some_and(was_given));
            if intake.wanted.get(index).is_some_and(Option::is_some) {
                continue;
            }
            let chosen = Vec::from_iter(all.named.extract_if(.., |it| is_handout(it)));
            let (unused, own): (Vec<_>, Vec<_>) = all.unused.iter().cloned().partition(is_handout);
            all.unused = own.into();
            let own = all.chosen.iter().filter(|(_, it)| !are_handouts(&it.program().files()));
            all.chosen = own.cloned().collect();
            if !chosen.is_empty() && matches!(program, Match::Found(_)) {
                let next = all.named.first().map(|it| Match::Found(it.program().clone()));
                all.rule = all.rule.filter(|_| next.is_some());
                *program = next
                    .or_else(|| review_without(&chosen, gathered.clone()?, index, intake))
                    .unwrap_or(Match::Missing);
            }
            for candidate in chosen.iter().chain(&unused) {
                let name = candidate.name.display();
                let note = format!("{name} is the same in most submissions, so it was handed out");
                let (is_marked, is_starter) =
                    (is_auxiliary(&candidate.name), is_starter(&candidate.name));
                if !is_marked || candidate.files().iter().any(|it| may_be_mended(it, is_starter)) {
                    all.doubtful.push(candidate.as_handout());
                } else if is_starter {
                    all.doubtful.push(candidate.as_starter());
                }
                if is_marked && *program == Match::Missing && !info.notes.contains(&note) {
                    info.notes.push(note);
                }
            }
        }
    }
}

/// The review that a problem would have had without the `handouts`, as for a `maze.pdf`.
fn review_without(
    handouts: &[Candidate],
    mut rest: Gathered,
    problem: usize,
    intake: &Intake,
) -> Option<Match> {
    rest.files.retain(|file| handouts.iter().all(|it| it.path != file.path));
    let program = Student::read(rest, intake).programs.swap_remove(problem);
    matches!(program, Match::Review(_)).then_some(program)
}

/// The sources and documents that most submissions have alike, and that someone has beside all their answers.
fn find(students: &[Student], intake: &Intake) -> HashMap<Identity, Variants> {
    let mut holders = HashMap::<Identity, usize>::new();
    let has_all = |it: &&Student| it.programs.iter().all(|it| matches!(it, Match::Found(_)));
    for Student { alternatives, .. } in students.iter().filter(has_all) {
        holders.extend(spare_sources(alternatives, intake).into_iter().map(|it| (it, 0)));
        let documents =
            alternatives.iter().flat_map(|all| &all.untried).flat_map(|it| &it.document);
        holders.extend(documents.filter_map(|it| Some((identity(it, intake)?, 0))));
    }
    let names = HashSet::<_>::from_iter(holders.keys().map(|it| it.name.clone()));
    let mut layouts = HashMap::<_, HashSet<_>>::new();
    let mut versions = HashMap::<_, HashSet<_>>::new();
    let submissions = Vec::from_iter(students.iter().filter_map(|it| it.gathered.as_ref()));
    for submission in &submissions {
        let has_name = |it: &&SourceFile| it.name.file_name().is_some_and(|it| names.contains(it));
        let files = submission.files.iter().filter(has_name);
        for file in HashSet::<_>::from_iter(files.filter_map(|it| identity(it, intake))) {
            layouts.entry(file.words).or_default().insert(file.meaning);
            versions.entry(file.name.clone()).or_default().insert(file.meaning);
            holders.entry(file).and_modify(|count| *count += 1);
        }
    }
    holders.retain(|_, count| *count >= MIN_HOLDERS && 2 * *count > submissions.len());
    let with_variants = |file: Identity| {
        let (in_layout, at_all) = (layouts[&file.words].len() > 1, versions[&file.name].len() > 1);
        (file, Variants { in_layout, at_all })
    };
    holders.into_keys().map(with_variants).collect()
}

/// The sources that a student has beside their answers, and that are no earlier versions of those.
fn spare_sources(alternatives: &[Arc<Alternatives>], intake: &Intake) -> Vec<Identity> {
    let named = alternatives.iter().flat_map(|all| &all.named);
    let answers = Vec::from_iter(named.flat_map(|it| it.program().files().into_owned()));
    let known =
        LazyCell::new(|| Vec::from_iter(answers.iter().filter_map(|it| identity(it, intake))));
    let mut spare = Vec::new();
    let unused = alternatives.iter().take(1).flat_map(|all| &*all.unused);
    for candidate in unused.filter(|it| !is_old_copy(&it.name)) {
        let is_version = |file: &Identity| {
            !is_auxiliary(&candidate.name)
                && known.iter().any(|it| it.name == file.name || it.meaning == file.meaning)
        };
        let files = candidate.program().files();
        let is_spare =
            |it: &&SourceFile| is_code(it, intake) && answers.iter().all(|own| own.path != it.path);
        let files = files.iter().filter(is_spare).filter_map(|it| identity(it, intake));
        spare.extend(files.filter(|it| !is_version(it)));
    }
    spare
}

fn identity(file: &SourceFile, intake: &Intake) -> Option<Identity> {
    let language = intake.languages.of(&file.name);
    let has_blocks = language.is_some_and(|it| it.quirks().has_significant_indentation);
    let [words, meaning] = match text::read(&file.path, MIB) {
        Ok(text) => [text.split_whitespace().collect(), without_layout(&text, has_blocks)]
            .map(|it| blake3::hash(it.as_bytes())),
        Err(_) => [disk::digest(&file.path).ok()?; 2],
    };
    Some(Identity { name: file.name.file_name()?.to_owned(), words, meaning })
}

/// `text` with only the white space that changes what it does: that within quotes, and the depth of
/// each statement where indentation makes the blocks.
fn without_layout(text: &str, has_blocks: bool) -> String {
    let (mut lines, mut brackets) = (Vec::new(), 0_usize);
    let (mut is_continued, mut in_long_string) = (false, false);
    for line in text.split(['\r', '\n']).filter(|line| !line.trim().is_empty()) {
        let is_comment = !in_long_string && line.trim_start().starts_with('#');
        let has_depth = has_blocks && brackets == 0 && !is_continued && !is_comment;
        let width = has_depth.then(|| line.chars().take_while(|c| c.is_whitespace()).count());
        let (mut bare, mut quote, mut is_code) = (String::new(), None, true);
        for c in line.trim().chars() {
            let is_escaped = bare.chars().rev().take_while(|&it| it == '\\').count() % 2 == 1;
            bare.extend((quote.is_some() || !c.is_whitespace()).then_some(c));
            if is_code && ["\"\"\"", "'''"].iter().any(|it| bare.ends_with(it)) {
                (in_long_string, quote) = (!in_long_string, None);
                continue;
            }
            match (quote, c) {
                (None, '"' | '\'') => quote = Some(c),
                (Some(open), _) if open == c && !is_escaped => quote = None,
                _ if quote.is_some() || in_long_string || !is_code => {}
                (_, '#') => is_code = false,
                (_, '(' | '[' | '{') => brackets += 1,
                (_, ')' | ']' | '}') => brackets = brackets.saturating_sub(1),
                _ => {}
            }
        }
        is_continued = is_code && bare.ends_with('\\');
        lines.push((width, bare));
    }
    let widths = Vec::from_iter(BTreeSet::from_iter(lines.iter().filter_map(|it| it.0)));
    let with_depth = |(width, bare): (Option<usize>, String)| match width {
        Some(width) => format!("\n{} {bare}", widths.partition_point(|&it| it < width)),
        None => bare,
    };
    lines.into_iter().map(with_depth).collect()
}

fn is_code(file: &SourceFile, intake: &Intake) -> bool {
    intake.languages.iter().any(|language| language.is_code(&file.name))
}
