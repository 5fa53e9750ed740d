//! The forms in which people's names are compared.

use std::collections::BTreeSet;

use deunicode::deunicode;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Names that no student has. The last two are Chinese for late and for make-up work.
const SECTION_NAMES: [&str; 11] = [
    "late",
    "section",
    "extension",
    "extensions",
    "makeup",
    "resubmission",
    "resubmissions",
    "resubmit",
    "submissions",
    "迟交",
    "补交",
];

/// A text of more words than this is no name, so its other orders are not tried.
pub const MAX_NAME_WORDS: usize = 7;
/// Fewer digits within a name may be a year or the number of a course, and not a student's number.
pub const MIN_NUMBER_DIGITS: usize = 6;
/// The words for a group, in the languages in which the titles of columns are known.
pub const GROUP_WORDS: [&str; 9] =
    ["group", "team", "pair", "gruppe", "groupe", "grupo", "小组", "分组", "组"];
const SECTION_WORD: &str = "section";
/// German and Nordic letters as their users type them on a keyboard that lacks them.
const DIGRAPHS: [(char, &str); 5] =
    [('ä', "ae"), ('ö', "oe"), ('ü', "ue"), ('ø', "oe"), ('å', "aa")];
/// Words for a piece of work, which its number may follow.
const KIND_WORDS: &str = "answer assignment ex exercise homework hw lab p part prob problem \
    project q question sol solution submission task week work 作业 实验 代码";
/// Other words with which people label their work: its version, and the parts of a project.
const WORK_WORDS: &str = "\
    attempt backup bak copy corrected draft final fix fixed latest new of old revised second \
    redo resubmission resubmit resubmitted try update updated v version \
    app application bin build c code console cpp data debug doc docs example examples files helper \
    include java lib main my out program py python release report scratch skeleton source src \
    starter template test tester tests untitled util utils";

/// How closely two names must agree to be the same. Each allows what the one before it does.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Exact,
    AnyCase,
    /// `Li, Wei` is `li_wei` and `WeiLi`, and `007` is `7`.
    AnyPunctuation,
    /// The family name is at either end, and an address has no domain.
    AnyOrder,
    /// `Łukasz` is `Lukasz`, `Müller` is `Muller` and `Mueller`, and `张三` is `Zhang San`.
    AnyScript,
}

impl Spelling {
    pub const ALL: [Self; 5] =
        [Self::Exact, Self::AnyCase, Self::AnyPunctuation, Self::AnyOrder, Self::AnyScript];

    /// Two names agree if they have a key in common.
    pub fn keys(self, name: &str) -> Vec<String> {
        let mut keys = match self {
            Self::Exact => vec![name.nfc().collect()],
            Self::AnyCase => vec![fold_case(name)],
            Self::AnyPunctuation => {
                let swapped = name.split_once(',').map(|(last, first)| key(first) + &key(last));
                let keys = [key(name)].into_iter().chain(swapped);
                keys.map(|key| key.trim_start_matches('0').into()).collect()
            }
            Self::AnyOrder => rotations(&words(without_domain(name))),
            Self::AnyScript => {
                let own_script = (!is_latin(name)).then(|| unmarked(name));
                romanised(name).iter().chain(&own_script).flat_map(|it| rotations(it)).collect()
            }
        };
        keys.retain(|key| !key.is_empty());
        keys
    }
}

pub fn fold_case(text: &str) -> String {
    text.nfkc().collect::<String>().to_lowercase()
}

/// The words of `text` in lower case, without punctuation.
pub fn words(text: &str) -> Vec<String> {
    let text = fold_case(text);
    let words = text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    words.filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// The key of each run of words in `text` that is short enough to be a name.
pub fn phrases(text: &str) -> Vec<String> {
    let words = words(text);
    (1..=MAX_NAME_WORDS).flat_map(|length| words.windows(length).map(<[_]>::concat)).collect()
}

/// A name without case and punctuation.
pub fn key(name: &str) -> String {
    words(name).concat()
}

/// Whether a lower-case `word` says that the name beside it is a group's or a section's.
pub fn is_label(word: &str) -> bool {
    GROUP_WORDS.contains(&word) || word == SECTION_WORD
}

/// The keys that the group called `name` may have, the strictest first: `team3` and `3`.
pub fn group_keys(name: &str) -> Vec<String> {
    let key = key(name);
    let rests = GROUP_WORDS.iter().filter_map(|label| key.strip_prefix(label));
    [&*key].into_iter().chain(rests).filter(|it| !it.is_empty()).map(Into::into).collect()
}

/// The key of a section's name, in which `Section 3` and `Group 3` are `3`.
pub fn section_key(name: &str) -> String {
    let key = group_keys(name).pop().unwrap_or_default();
    key.strip_prefix(SECTION_WORD).filter(|rest| !rest.is_empty()).unwrap_or(&key).into()
}

/// Whether `name` is a number that is too short to say what it counts.
pub fn is_short_number(name: &str) -> bool {
    name.len() < MIN_NUMBER_DIGITS && name.parse::<u32>().is_ok()
}

/// The numbers that `name` abbreviates after a whole one, as `2025003-04` does `2025004`.
pub fn abbreviated_numbers(name: &str) -> Vec<String> {
    let complete = |pair: &[String]| {
        let kept = pair[0].len().checked_sub(pair[1].len())?;
        let is_pair = pair[0].len() >= MIN_NUMBER_DIGITS && pair[1].len() > 1;
        (is_pair && is_short_number(&pair[1])).then_some(pair[0].get(..kept)?.to_owned() + &pair[1])
    };
    words(name).windows(2).filter_map(complete).collect()
}

/// Whether `c` is Chinese or Korean, in which no space marks the end of a name.
pub fn is_syllable(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}')
}

/// The words of the name in `hw1_2025001_Ada Sample`, or the syllables of that in `2025001张三`.
pub fn without_numbers(text: &str) -> Vec<String> {
    /// Student numbers may start with a code, as `pb21000001` does.
    const MAX_CODE_LETTERS: usize = 2;
    let name = |word: &String| {
        if !has_digit(word) {
            return Some(word.clone());
        }
        let letters = word.replace(|c: char| c.is_ascii_digit(), " ").trim().to_owned();
        let has_number = numbers(word).any(|number| number.len() >= MIN_NUMBER_DIGITS);
        (has_number && letters.len() > MAX_CODE_LETTERS).then_some(letters)
    };
    let split = |word: String| match is_work_word(&word) {
        true => vec![word],
        false => word.split_inclusive(is_syllable).map(Into::into).collect(),
    };
    words(without_domain(text)).iter().filter_map(name).flat_map(split).collect()
}

pub fn without_domain(text: &str) -> &str {
    text.split('@').next().unwrap_or(text)
}

pub fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// The runs of digits in `text`.
pub fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty())
}

/// Whether `name` has only letters of the Latin script, with or without marks.
fn is_latin(name: &str) -> bool {
    // The first range ends with the combining marks, and the second is Latin Extended Additional.
    name.nfkc()
        .all(|c| !c.is_alphabetic() || matches!(c, 'A'..='\u{36F}' | '\u{1E00}'..='\u{1EFF}'))
}

/// Whether `c` is an accent or an Arabic sign that people leave out, unlike a vowel of Devanagari.
fn is_optional_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36F}' | '\u{64B}'..='\u{65F}')
}

/// The words of `name` in its own script, without such marks.
fn unmarked(name: &str) -> Vec<String> {
    words(&String::from_iter(name.nfd().filter(|&c| !is_optional_mark(c))))
}

/// The marks in `text`, wherever they stand. Those that keyboards put for each other are one.
fn marks(text: &str) -> BTreeSet<char> {
    let mark = |c: char| match c {
        '\u{326}' => Some('\u{327}'),
        '\u{30B}' | 'ø' => Some('\u{308}'),
        _ if is_optional_mark(c) => Some(c),
        _ => (!c.is_ascii() && c.is_alphabetic() && is_latin(&c.to_string())).then_some(c),
    };
    fold_case(text).nfd().filter_map(mark).collect()
}

fn is_vietnamese(name: &str) -> bool {
    fold_case(name).contains(|c| matches!(c, 'ă' | 'ĩ' | 'ũ' | 'ơ' | 'ư' | '\u{1EA0}'..='\u{1EF9}'))
}

/// Whether `name` may be the `listed` one, which is alike in Latin letters. Within a script, a word's
/// marks may be left out but not changed: `Hung` may be `Hùng`, but `Hưng` is not, and nor is `章伟`
/// `张伟`. In Vietnamese a word without marks is a name too, so a listed name that has any has them all.
pub fn may_be_respelt(name: &str, listed: &str) -> bool {
    let is_complete = !listed.is_ascii() && (is_vietnamese(name) || is_vietnamese(listed));
    let listed_words = words(listed);
    let agrees = |word: &String| {
        let own = marks(word);
        let fits = |other: &str| {
            let others = marks(other);
            own.is_subset(&others) || (!is_complete && others.is_subset(&own))
        };
        let mut alike =
            listed_words.iter().filter(|it| deunicode(it) == deunicode(word)).peekable();
        if alike.peek().is_some() { alike.any(|it| fits(it)) } else { fits(listed) }
    };
    let has_same_letters = || {
        let keys = rotations(&unmarked(name));
        is_latin(name) || rotations(&unmarked(listed)).iter().any(|key| keys.contains(key))
    };
    is_latin(name) != is_latin(listed) || (words(name).iter().all(agrees) && has_same_letters())
}

/// The words of `name` in ASCII: with its marks dropped, and with [`DIGRAPHS`].
pub fn romanised(name: &str) -> [Vec<String>; 2] {
    let plain = fold_case(without_domain(name));
    let spelt_out = DIGRAPHS.iter().fold(plain.clone(), |name, &(from, to)| name.replace(from, to));
    [plain, spelt_out].map(|name| words(&deunicode(&name)))
}

/// The words joined, starting from each in turn. The order of numbers matters, so theirs is kept.
fn rotations(words: &[String]) -> Vec<String> {
    let is_name = words.len() <= MAX_NAME_WORDS && !words.iter().any(|word| has_digit(word));
    let starts = 0..if is_name { words.len() } else { 1 };
    starts.map(|start| words[start..].concat() + &words[..start].concat()).collect()
}

/// Whether a lower-case `word` says what some work is, and not whose.
pub fn is_work_word(word: &str) -> bool {
    KIND_WORDS.split(' ').chain(WORK_WORDS.split(' ')).any(|known| known == word)
}

/// Whether a lower-case `word` may be a part of a label such as `Programming Lab 3` or `PA3`.
pub fn is_numbering(word: &str) -> bool {
    const MAX_INITIALS: usize = 2;
    let is_kind = |it| KIND_WORDS.split(' ').chain(["programming"]).any(|known| known == it);
    word.split(char::is_numeric).all(|letters| letters.len() <= MAX_INITIALS || is_kind(letters))
}

/// Whether `name` could be a person's, as `ada`, `s1` and `2025001` could, and `OldLab3` cannot.
pub fn may_be_person(name: &str) -> bool {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_digit() { ' ' } else { c });
    }
    words(&spaced).iter().any(|word| !is_work_word(word))
        || numbers(name).any(|number| number.len() >= MIN_NUMBER_DIGITS)
}

/// The longest prefix that ends in `separator` and that all `names` continue.
pub fn common_prefix<'a>(names: impl Iterator<Item = &'a str> + Clone, separator: char) -> &'a str {
    let first = names.clone().next().unwrap_or_default();
    let mut prefixes = first.rmatch_indices(separator).map(|(index, _)| &first[..=index]);
    let is_shared = |prefix: &&str| {
        names.clone().all(|name| name.len() > prefix.len() && name.starts_with(prefix))
    };
    prefixes.find(is_shared).unwrap_or_default()
}

/// Whether `name` is like `late`, which says when work came and not from which section.
pub fn is_for_late_work(name: &str) -> bool {
    is_called_section(name) && section_key(name) == key(name)
}

/// Whether `name` is like `late work` or `Section 2`, and not like `late-ada`.
pub fn is_called_section(name: &str) -> bool {
    let name = name.to_lowercase();
    let first = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let rest = name[first.len()..].trim_matches(|c: char| !c.is_alphanumeric());
    let is_label = rest.len() <= 1 || rest.parse::<u16>().is_ok();
    SECTION_NAMES.contains(&first) && (is_label || matches!(rest, "submissions" | "work"))
}
