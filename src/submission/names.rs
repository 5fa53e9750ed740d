//! How well the name of a file or folder fits the id of a problem.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// For the problem `knight-tour`:
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    /// `knight`, `knigt-tour`
    Near,
    /// `ada_knight_tour_final`
    Within,
    /// `KnightTour`, `knight_tour-2`
    Same,
}

/// The problems that a path names, and how plainly.
#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub problems: Vec<usize>,
    /// The higher wins: the best fit; then whether the file itself is named, or is called `main`.
    pub rank: (Fit, bool),
}

/// Problem ids, split into words once.
pub struct Ids(Vec<Vec<String>>);

impl Ids {
    pub fn new<'a>(ids: impl IntoIterator<Item = &'a str>) -> Self {
        Self(ids.into_iter().map(words).collect())
    }

    /// `stem` is a file's name without its ending. It counts before the `folders` around it.
    pub fn claim(&self, stem: &str, folders: &Path) -> Option<Claim> {
        let (fit, problems) = self.best(stem);
        let around = folders.iter().rev().map(|folder| self.best(&folder.to_string_lossy()));
        let around = around
            .reduce(|inner, outer| if inner.0 > Fit::Near { inner } else { outer.max(inner) });
        match around {
            Some((outer, named)) if outer > fit && (fit < Fit::Within || named == problems) => {
                let rank = (outer, is_generic(stem) || named == problems);
                Some(Claim { problems: named, rank })
            }
            _ => (fit > Fit::None).then_some(Claim { problems, rank: (fit, true) }),
        }
    }

    pub fn claim_file(&self, file: &Path) -> Option<Claim> {
        self.claim(&stem(file), file.parent().unwrap_or(file))
    }

    /// Of two ids that fit alike the longer wins, so that `sum-pairs-2` is not taken for `sum`.
    fn best(&self, name: &str) -> (Fit, Vec<usize>) {
        let (name, original) = (words(name), words(without_copy_mark(name)).concat());
        let score = |id: &Vec<String>| match fit(&name, &original, id) {
            Fit::Near => (Fit::Near, 0),
            fit => (fit, id.concat().len()),
        };
        let scores: Vec<_> = self.0.iter().map(score).collect();
        let top = scores.iter().copied().max().unwrap_or((Fit::None, 0));
        let best: Vec<_> = (0..scores.len()).filter(|&index| scores[index] == top).collect();
        match top.0 {
            Fit::None => (Fit::None, Vec::new()),
            Fit::Near if best.len() > 1 => (Fit::None, Vec::new()),
            fit => (fit, best),
        }
    }
}

/// The one problem that the name of `path`, or of the folders just above it, points to.
pub fn problem_for(path: &Path, problems: &[&str]) -> Option<usize> {
    let ids = Ids::new(problems.iter().copied());
    let whole = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // Three levels reach the project's name from `maze/src/main.rs`.
    let near: Vec<&OsStr> = whole.iter().rev().take(3).collect();
    let near: std::path::PathBuf = near.into_iter().rev().collect();
    match ids.claim_file(path).or_else(|| ids.claim_file(&near))?.problems[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// What stands before and after the longest of `problems` that `name` spells out.
pub fn without_problem<'a>(name: &'a str, problems: &[&str]) -> Option<(&'a str, &'a str)> {
    let pairs = name.char_indices().skip(1).zip(name.chars());
    let inner = pairs.filter(|&((_, c), last)| !joins(last, c)).map(|((at, _), _)| at);
    let cuts: Vec<_> = [0].into_iter().chain(inner).chain([name.len()]).take(64).collect();
    let pieces: Vec<_> = cuts.windows(2).map(|cut| words(&name[cut[0]..cut[1]]).concat()).collect();
    let find = |id: &&str| {
        let wanted = words(id).concat();
        let run = find_run(&pieces, &wanted).filter(|_| !wanted.is_empty())?;
        Some((wanted.len(), run))
    };
    let (_, run) = problems.iter().filter_map(find).max_by_key(|(length, _)| *length)?;
    let trim = |text: &'a str| text.trim_matches(['_', '-', ' ', '.', '(', ')']);
    Some((trim(&name[..cuts[run.start]]), trim(&name[cuts[run.end]..])))
}

fn fit(name: &[String], original: &str, id: &[String]) -> Fit {
    let (joined, wanted) = (name.concat(), id.concat());
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    if wanted.is_empty() {
        Fit::None
    } else if joined == wanted || original == wanted {
        Fit::Same
    } else if find_run(name, &wanted).is_some() || (!wanted.is_ascii() && joined.contains(&wanted))
    {
        Fit::Within
    } else if digits(original) == digits(&wanted)
        && !is_generic(original)
        && ((original.len() > 3 && find_run(id, original).is_some()) || is_slip(original, &wanted))
    {
        Fit::Near
    } else {
        Fit::None
    }
}

/// One letter wrong, in a name too long for that to be another word, as `part-b` is to `part-a`.
fn is_slip(name: &str, id: &str) -> bool {
    let last_differs = name.len() == id.len() && name.chars().last() != id.chars().last();
    let plural = name.strip_suffix('s') == Some(id);
    plural || (id.chars().count() > 5 && !last_differs && strsim::osa_distance(name, id) == 1)
}

/// The consecutive words that spell `wanted`.
fn find_run(words: &[String], wanted: &str) -> Option<Range<usize>> {
    (0..words.len()).find_map(|start| {
        let step = |rest: &mut &str, word: &String| {
            *rest = rest.strip_prefix(word.as_str())?;
            Some(rest.is_empty())
        };
        let last = words[start..].iter().scan(wanted, step).position(|done| done)?;
        Some(start..start + last + 1)
    })
}

/// Whether `c` goes on with the word that `last` is in.
fn joins(last: char, c: char) -> bool {
    last.is_alphanumeric()
        && c.is_alphanumeric()
        && last.is_numeric() == c.is_numeric()
        && is_caseless(last) == is_caseless(c)
        && !(last.is_lowercase() && c.is_uppercase())
}

fn is_caseless(c: char) -> bool {
    !c.is_lowercase() && !c.is_uppercase()
}

/// Lower-case words, split at punctuation, capitals and digits. Numbers lose leading zeros.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in name.nfkc() {
        let joins = joins(last, c);
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if joins && word == "0" => *word = c.to_string(),
            Some(word) if joins => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        last = c;
    }
    words
}

/// Without the `-2` or ` (2)` that an LMS or a browser adds to a name that it has seen before.
pub fn without_copy_mark(stem: &str) -> &str {
    // After several clashes, Canvas adds a UUID instead.
    if let Some((name, mark)) = stem.split_at_checked(stem.len().saturating_sub(37))
        && !name.is_empty()
        && mark.split('-').map(str::len).eq([0, 8, 4, 4, 4, 12])
        && mark.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
    {
        return name;
    }
    let (rest, opener) = stem.strip_suffix(')').map_or((stem, '-'), |rest| (rest, '('));
    let is_count = |text: &str| (1..=2).contains(&text.len()) && text.parse::<u8>().is_ok();
    match rest.rsplit_once(opener) {
        Some((name, count)) if !name.is_empty() && is_count(count) => name.trim_end(),
        _ => stem,
    }
}

pub fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// In lower case; empty where there is none.
pub fn ending(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A name that says "start here" and nothing about the problem.
pub fn is_generic(stem: &str) -> bool {
    let name = words(without_copy_mark(stem)).concat();
    ["main", "solution", "sol", "index", "app", "program", "answer"].contains(&name.as_str())
}

/// Whether a file that names no problem may yet be meant for `id`: `q2`, `main`, or `smu` for `sum`.
pub fn may_answer(file: &Path, id: &str) -> bool {
    const NUMBERED: [&str; 10] =
        ["q", "p", "ex", "hw", "part", "task", "prob", "problem", "question", "exercise"];
    let stem = stem(file);
    let (name, id) = (words(&stem), words(id).concat());
    let is_numbered = matches!(&name[..], [word, number, ..]
        if NUMBERED.contains(&word.as_str()) && number.parse::<u8>().is_ok());
    let is_misspelt = id.len() > 2 && strsim::osa_distance(&name.concat(), &id) == 1;
    is_numbered || is_generic(&stem) || is_misspelt
}

/// Whether the name or its folder claims to replace an earlier version, as `maze_fixed` does.
pub fn is_revision(file: &Path, id: &str) -> bool {
    const MARKS: [&str; 9] =
        ["fixed", "fix", "final", "new", "updated", "corrected", "latest", "revised", "v"];
    let (own, id) = (stem(file), words(id));
    let folder = file.parent().filter(|_| is_generic(&own)).map(stem);
    let name = words(&folder.unwrap_or(own));
    name.iter().any(|word| MARKS.contains(&word.as_str()) && !id.contains(word))
}

/// Whether the path marks a test, an old copy or the code that was handed out.
pub fn is_aside(file: &Path) -> bool {
    const MARKS: [&str; 12] = [
        "test", "tests", "tester", "old", "backup", "bak", "starter", "template", "skeleton",
        "example", "examples", "benches",
    ];
    words(&file.to_string_lossy()).iter().any(|word| MARKS.contains(&word.as_str()))
}
