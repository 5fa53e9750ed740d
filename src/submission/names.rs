//! How well the name of a file or folder fits the id of a problem.

use std::ops::Range;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// A shorter name is a word of too many ids to stand for one.
const MIN_PARTIAL_NAME_BYTES: usize = 4;
/// In a shorter id, one wrong letter is likely to make another word.
const MIN_TYPO_ID_CHARS: usize = 6;
/// A name is cut in at most this many places, since every run of its pieces is tried.
const MAX_CUTS: usize = 64;
/// The words by which a path marks a file as something other than the answer.
static HELPER_MARKS: [&str; 6] = ["test", "tests", "tester", "example", "examples", "benches"];
static OLD_MARKS: [&str; 3] = ["old", "backup", "bak"];
static STARTER_MARKS: [&str; 3] = ["starter", "template", "skeleton"];

/// How well a name fits an id. The examples are for the problem `knight-tour`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    /// The name is a part of the id, or has a typo: `knight`, `knigt-tour`.
    Near,
    /// The name contains the id: `ada_knight_tour_final`.
    Within,
    /// The name is the id in another style: `KnightTour`, `knight_tour-2`.
    Same,
}

/// The problems that a path names, by their indices, and how plainly it names them.
pub struct Claim {
    pub problems: Vec<usize>,
    pub fit: Fit,
    /// Whether the file itself is named for the problem or is called `main`, unlike its neighbours.
    pub stands_out: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BestFit {
    fit: Fit,
    problems: Vec<usize>,
}

/// Problem ids, split into words once.
#[derive(Clone)]
pub struct ProblemIds(Vec<Vec<String>>);

impl ProblemIds {
    pub fn new<'a>(ids: impl IntoIterator<Item = &'a str>) -> Self {
        Self(ids.into_iter().map(words).collect())
    }

    /// `stem` is a file's name without its extension. It counts before the `folders` around it.
    pub fn claim(&self, stem: &str, folders: &Path) -> Option<Claim> {
        let own = self.best(stem);
        let folders = folders.iter().rev().map(|folder| self.best(&folder.to_string_lossy()));
        let folder = folders
            .reduce(|inner, outer| if inner.fit > Fit::Near { inner } else { outer.max(inner) });
        let overrules = |folder: &BestFit| {
            folder.fit > own.fit && (own.fit < Fit::Within || folder.problems == own.problems)
        };
        let (stands_out, BestFit { fit, problems }) = match folder.filter(overrules) {
            Some(folder) => (is_generic(stem) || folder.problems == own.problems, folder),
            None => (true, own),
        };
        (fit > Fit::None).then_some(Claim { problems, fit, stands_out })
    }

    pub fn claim_file(&self, file: &Path) -> Option<Claim> {
        self.claim(&stem(file), file.parent().unwrap_or(file))
    }

    /// Whether `file` is marked as auxiliary by a word that is in no id, as `test` is in `prime-test`.
    pub fn is_auxiliary(&self, file: &Path) -> bool {
        auxiliary_marks(file).any(|mark| !self.0.iter().any(|id| id.contains(&mark)))
    }

    /// Of two ids that fit alike the longer wins, so that `sum-pairs-2` is not taken for `sum`.
    fn best(&self, name: &str) -> BestFit {
        let (name, original) = (words(name), words(without_copy_mark(name)).concat());
        let score = |id: &Vec<String>| match fit(&name, &original, id) {
            Fit::Near => (Fit::Near, 0),
            fit => (fit, id.concat().len()),
        };
        let scores: Vec<_> = self.0.iter().map(score).collect();
        let top @ (fit, _) = scores.iter().copied().max().unwrap_or((Fit::None, 0));
        let problems: Vec<_> = (0..scores.len()).filter(|&index| scores[index] == top).collect();
        if fit == Fit::None || (fit == Fit::Near && problems.len() > 1) {
            return BestFit { fit: Fit::None, problems: Vec::new() };
        }
        BestFit { fit, problems }
    }
}

/// The one problem that the name of `path`, or of the folders just above it, points to.
pub fn problem_for(path: &Path, problems: &[&str]) -> Option<usize> {
    let ids = ProblemIds::new(problems.iter().copied());
    let whole = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // Three levels reach the project's name from `maze/src/main.rs`.
    let near: PathBuf = whole.iter().skip(whole.iter().count().saturating_sub(3)).collect();
    match ids.claim_file(path).or_else(|| ids.claim_file(&near))?.problems[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// What stands before and after the longest of `problems` that `name` spells out.
pub fn without_problem<'a>(name: &'a str, problems: &[&str]) -> Option<(&'a str, &'a str)> {
    let pairs = name.char_indices().skip(1).zip(name.chars());
    let inner =
        pairs.filter(|&((_, c), last)| !continues_word(last, c)).map(|((index, _), _)| index);
    let cuts: Vec<_> = [0].into_iter().chain(inner).chain([name.len()]).take(MAX_CUTS).collect();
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

/// `original` is the words of `name` joined, without any copy mark.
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
        && ((original.len() >= MIN_PARTIAL_NAME_BYTES && find_run(id, original).is_some())
            || is_typo(original, &wanted))
    {
        Fit::Near
    } else {
        Fit::None
    }
}

/// Whether `name` is `id` in the plural or with one wrong letter. A different last letter is no
/// typo: `part-b` is not `part-a`.
fn is_typo(name: &str, id: &str) -> bool {
    let last_differs = name.len() == id.len() && name.chars().last() != id.chars().last();
    let may_have_typo = id.chars().count() >= MIN_TYPO_ID_CHARS && !last_differs;
    name.strip_suffix('s') == Some(id) || (may_have_typo && strsim::osa_distance(name, id) == 1)
}

/// Whether whole words of `name` spell `word` or its plural, as those of `ReadMe` spell `readme`.
pub fn spells(name: &str, word: &str) -> bool {
    let words = words(name);
    [word, &format!("{word}s")].iter().any(|wanted| find_run(&words, wanted).is_some())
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
fn continues_word(last: char, c: char) -> bool {
    let is_caseless = |c: char| !c.is_lowercase() && !c.is_uppercase();
    last.is_alphanumeric()
        && c.is_alphanumeric()
        && last.is_numeric() == c.is_numeric()
        && is_caseless(last) == is_caseless(c)
        && !(last.is_lowercase() && c.is_uppercase())
}

/// Lower-case words, split at punctuation, capitals and digits. Numbers lose leading zeros.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in name.nfkc() {
        let continues_word = continues_word(last, c);
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if continues_word && word == "0" => *word = c.to_string(),
            Some(word) if continues_word => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        last = c;
    }
    words
}

/// `stem` without the `-2` or ` (2)` that an LMS or a browser adds to a name that it has seen.
pub fn without_copy_mark(stem: &str) -> &str {
    /// After several clashes, Canvas adds a mark of this form instead.
    const UUID: &str = "-00000000-0000-0000-0000-000000000000";
    if let Some((name, mark)) = stem.split_at_checked(stem.len().saturating_sub(UUID.len()))
        && !name.is_empty()
        && mark.split('-').map(str::len).eq(UUID.split('-').map(str::len))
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

/// What is the same for all the ways in which Windows and macOS let one name be written.
pub fn spelling(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

pub fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The extension in lower case, or nothing if there is none.
pub fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn folder_of(name: &Path) -> &Path {
    name.parent().unwrap_or(Path::new(""))
}

/// The deepest folder that holds `main` and all of `names`.
pub fn common_folder(main: &Path, names: impl IntoIterator<Item: AsRef<Path>> + Clone) -> &Path {
    let holds_all =
        |folder: &&Path| names.clone().into_iter().all(|it| it.as_ref().starts_with(folder));
    folder_of(main).ancestors().find(holds_all).unwrap_or(Path::new(""))
}

/// Whether a name says "start here" and nothing about the problem.
pub fn is_generic(stem: &str) -> bool {
    let name = words(without_copy_mark(stem)).concat();
    ["main", "solution", "sol", "index", "app", "program", "answer"].contains(&name.as_str())
}

/// Whether the path marks a test, an old copy or the code that was handed out.
pub fn is_auxiliary(file: &Path) -> bool {
    auxiliary_marks(file).next().is_some()
}

/// Whether the path marks the code that students were given to start from.
pub fn is_starter(file: &Path) -> bool {
    auxiliary_marks(file).any(|mark| STARTER_MARKS.contains(&&*mark))
}

pub fn is_old_copy(file: &Path) -> bool {
    auxiliary_marks(file).any(|mark| OLD_MARKS.contains(&&*mark))
}

fn auxiliary_marks(file: &Path) -> impl Iterator<Item = String> {
    let marks = [&HELPER_MARKS[..], &OLD_MARKS, &STARTER_MARKS];
    // What lies in the folders of a Python environment was more likely installed than written.
    let is_installed = file.ancestors().skip(2).any(is_venv);
    let is_mark = move |word: &String| {
        marks.iter().any(|it| it.contains(&&**word)) || (is_installed && word == "venv")
    };
    words(&file.to_string_lossy()).into_iter().filter(is_mark)
}

/// Whether `folder` has the usual name of a Python environment.
pub fn is_venv(folder: &Path) -> bool {
    folder.ends_with("venv") || folder.ends_with(".venv")
}
