//! Finds the file that answers each case, where a problem takes outputs in place of a program.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::candidate::{Candidate, Reading, Way};
use super::file_type::is_executable;
use super::matching::{Alternatives, Match};
use super::names::{extension, folder_of, problem_for, stem};
use super::program::{Program, ProgramKind, SourceFile};
use super::rules::Rule;
use super::unbuildable::Untried;
use crate::{disk, text};

/// The extensions of answers. The first is that of each in a [`ProgramKind::Answers`].
const EXTENSIONS: [&str; 3] = ["ans", "out", "txt"];
/// A text file with one of these in its name is no answer. Any other may be one.
const NOTES: [&str; 7] =
    ["cmakelists", "licen", "note", "readme", "report", "requirements", "writeup"];

/// A case whose output may be handed in as a file.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Question {
    /// The name of the case, such as `secret/1`.
    pub case: String,
    /// Whether it may be left unanswered, as a sample may, whose answer is given.
    pub is_optional: bool,
    /// The digest of the answer, if students are given that.
    pub given: Option<blake3::Hash>,
}

impl Question {
    /// The name of its answer in a [`ProgramKind::Answers`].
    pub fn file_name(&self) -> PathBuf {
        format!("{}.{}", self.case, EXTENSIONS[0]).into()
    }

    /// How many of the last parts of `file`, without its extension, are those of the case's name.
    fn fit(&self, file: &Path) -> usize {
        let file = file.with_extension("");
        let parts = file.iter().rev().zip(self.case.rsplit('/'));
        parts.take_while(|(own, wanted)| own.eq_ignore_ascii_case(wanted)).count()
    }
}

fn has_answers_extension(file: &SourceFile) -> bool {
    EXTENSIONS.contains(&&*extension(&file.name))
}

fn is_named(file: &SourceFile, questions: &[Question]) -> bool {
    questions.iter().any(|question| question.fit(&file.name) > 0)
}

/// Whether `file` has a case's name, and an extension that is neither an answer's nor an input's.
fn is_odd(file: &SourceFile, questions: &[Question]) -> bool {
    !has_answers_extension(file) && extension(&file.name) != "in" && is_named(file, questions)
}

fn is_note(file: &SourceFile) -> bool {
    let name = stem(&file.name).to_lowercase();
    extension(&file.name) == "txt" && NOTES.iter().any(|word| name.contains(word))
}

fn why_unclear(stray: &SourceFile, question: &Question) -> String {
    format!(
        "{} may be an answer, but to which case is unclear; name each like {}",
        stray.name.display(),
        question.file_name().display()
    )
}

/// A program may be only what made the answers, so it loses no points while a file may be one.
fn doubt_of(program: &Program, files: &[SourceFile], questions: &[Question]) -> Option<Untried> {
    let sources = program.files();
    let stray = files.iter().find(|file| {
        ((has_answers_extension(file) && !is_note(file)) || is_odd(file, questions))
            && sources.iter().all(|source| source.path != file.path)
            && !is_executable(&file.path)
    })?;
    Some(Untried::new(why_unclear(stray, questions.iter().min_by_key(|it| it.is_optional)?), true))
}

/// The answers to `questions` among `files`, or `None` if there are none. `has_program` says that the
/// files hold a program. The error says why a person must decide.
pub fn answers_among(
    files: &[SourceFile],
    questions: &[Question],
    has_program: bool,
) -> Result<Option<ProgramKind>, String> {
    let (mut claims, mut strays) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for file in files.iter().filter(|file| has_answers_extension(file)) {
        let rank = |it: &Question| (it.fit(&file.name), !it.is_optional);
        let best = questions.iter().map(rank).max().filter(|(fit, _)| *fit > 0);
        let named = questions.iter().enumerate().filter(|(_, it)| Some(rank(it)) == best);
        match (best, &Vec::from_iter(named.map(|(index, _)| index))[..]) {
            (Some((fit, _)), &[index]) => {
                // A copy of a sample's answer gives way to the student's own file of that name.
                let is_copy = |given| disk::digest(&file.path).is_ok_and(|own| &own == given);
                let namesakes = questions.iter().filter(|it| it.fit(&file.name) > 0);
                let is_own = questions[index].is_optional
                    || !namesakes.filter_map(|it| it.given.as_ref()).any(is_copy);
                claims.entry(index).or_default().push(((fit, is_own), file));
            }
            _ => strays.push(file),
        }
    }
    if claims.is_empty() && has_program {
        return Ok(None);
    }
    let required = questions.iter().enumerate().filter(|(_, it)| !it.is_optional);
    let required = Vec::from_iter(required.map(|(index, _)| index));
    let odd = files.iter().find(|file| is_odd(file, questions));
    if let (&[index], &[file], None, true) = (&required[..], &strays[..], odd, claims.is_empty()) {
        claims.insert(index, vec![((0, true), file)]);
    }
    let stray = strays.into_iter().find(|file| claims.is_empty() || !is_note(file));
    let open = required.iter().find(|index| !claims.contains_key(index));
    if let Some((&index, stray)) = open.zip(odd.or(stray)) {
        return Err(why_unclear(stray, &questions[index]));
    }
    let mut answers = Vec::new();
    for (index, mut rivals) in claims {
        rivals.sort_by_key(|(fit, _)| Reverse(*fit));
        let best = rivals.iter().take_while(|(fit, _)| *fit == rivals[0].0).map(|(_, file)| file);
        if HashSet::<_>::from_iter(best.clone().map(|it| disk::digest(&it.path).ok())).len() > 1 {
            let names = text::list(best.map(|file| file.name.display()));
            return Err(format!("several files answer {}: {names}", questions[index].case));
        }
        let (name, path) = (questions[index].file_name(), rivals[0].1.path.clone());
        answers.push(SourceFile { name, path });
    }
    Ok((!answers.is_empty()).then_some(ProgramKind::Answers { files: answers }))
}

/// The answers to `problem` among `files`, or else the program that was `guessed`. `course` has the
/// ids of all the problems.
pub fn find(
    files: &[SourceFile],
    questions: &[Question],
    (problem, course): (&str, &[&str]),
    guessed: (Match, Alternatives),
) -> (Match, Alternatives) {
    let owner = |file: &SourceFile| problem_for(&file.name, course).map(|index| course[index]);
    let of = |id| Vec::from_iter(files.iter().filter(|file| owner(file) == id).cloned());
    // Answers that are named for the problem leave no room for those that are named for none.
    let mut own = of(Some(problem));
    if !own.iter().any(|file| has_answers_extension(file) && is_named(file, questions)) {
        own.extend(of(None));
    }
    let kind =
        match answers_among(&own, questions, matches!(guessed.0, Match::Found(_))).transpose() {
            None => {
                let (found, mut all) = guessed;
                if let Match::Found(program) = &found {
                    all.untried.extend(doubt_of(program, &own, questions));
                }
                return (found, all);
            }
            Some(Err(why)) => return (Match::Review(why), Alternatives::default()),
            Some(Ok(kind)) => kind,
        };
    let mut program = Program::new(String::new(), kind);
    let paths = Vec::from_iter(program.files().iter().map(|file| file.path.clone()));
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let path = paths[0].ancestors().find(holds_all).unwrap_or(folder_of(&paths[0])).to_owned();
    program.label = text::path(&path);
    let description = "the answers".to_owned();
    let readings = vec![Reading { program: program.clone(), way: Way::Plain, description }];
    let name = path.file_name().unwrap_or_default().into();
    let named = vec![Candidate::new(name, path, readings)];
    // Whoever hands in a program beside some answers may have meant that.
    let programs = guessed.1.named.iter().map(|it| it.as_anothers("(a program)"));
    let (rule, doubtful, untried) = (Some(Rule::Submit), programs.collect(), guessed.1.untried);
    (Match::Found(program), Alternatives { rule, named, doubtful, untried, ..Default::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each answer as `case=file`, or else why there are none.
    fn matched(cases: &str, files: &str) -> String {
        let question = |case: &str| Question {
            case: case.into(),
            is_optional: case.starts_with("sample"),
            given: None,
        };
        let file = |name: &str| SourceFile { name: name.into(), path: name.into() };
        let questions = Vec::from_iter(cases.split(' ').map(question));
        let shown = |it: &SourceFile| format!("{}={}", it.name.display(), it.path.display());
        match answers_among(&Vec::from_iter(files.split(' ').map(file)), &questions, false) {
            Ok(Some(ProgramKind::Answers { files })) => {
                Vec::from_iter(files.iter().map(shown)).join(" ")
            }
            Ok(_) => "none".into(),
            Err(_) => "review".into(),
        }
    }

    #[test]
    fn a_file_answers_the_case_whose_name_it_ends_in() {
        for (cases, files, expected) in [
            ("sample/1 secret/1", "1.OUT notes.txt 1.in", "secret/1.ans=1.OUT"),
            ("sample/1 secret/1", "my/sample/1.txt", "sample/1.ans=my/sample/1.txt"),
            ("secret/1 secret/2", "1.ans secret/1.ans notes.txt", "secret/1.ans=secret/1.ans"),
            ("secret/a.b secret/c", "A.b.ans", "secret/a.b.ans=A.b.ans"),
            ("sample/1 secret/big", "mine.txt", "secret/big.ans=mine.txt"),
            ("secret/a/1 secret/b/1", "1.ans", "review"),
            ("secret/1 secret/2", "1.ans output2.txt", "review"),
            ("secret/1 secret/2", "1.out b.txt", "review"),
            ("secret/1 secret/2", "answers.txt", "review"),
            ("secret/1", "1.sol notes.txt", "review"),
            ("secret/1 secret/2", "report.pdf", "none"),
        ] {
            assert_eq!(matched(cases, files), expected, "{files}");
        }
    }
}
