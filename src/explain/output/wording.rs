//! Right values in a fixed text that has a slip: a misspelt word, a full stop, a missing label.

use std::collections::HashSet;
use std::ops::Range;

use deunicode::deunicode;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::extra::denies;
use super::texts::{Change, Suspect, Texts};
use crate::explain::failed_run::MAX_QUOTED_CHARS;
use crate::explain::output_profile::MAX_LINES;
use crate::explain::pieces::{is_number, pieces};
use crate::language::scan::offset;
use crate::results::HintKind::{self, DebugOutput, LetterCase, Prompt, Whitespace, Wording};
use crate::text::line_at;

/// The signs that belong to a sentence. Any other, such as `-` or `*`, may be a part of the answer.
const PUNCTUATION: &str = ".,:;!?'\"=%$‘’“”。，：！？";
const FILLERS: [&str; 6] = ["a", "an", "the", "is", "are", "of"];
/// Aligning takes quadratic time, so longer lines are left alone.
const MAX_PIECES: usize = 600;
/// With more slips than this, it is not worked out which of them the comparison minds.
const MAX_WEIGHED: usize = 16;
/// A word of this many letters may have two slips.
const LONG_WORD: usize = 8;
/// One letter changed in a shorter word makes another word.
const SHORTEST_WORD: usize = 3;
/// What is longer is data, and comparing it would take a time that grows as its square.
const LONGEST_WORD: usize = 100;
/// A word that fewer right outputs share may be an answer that they share by chance.
const MIN_CASES_TO_REWORD: usize = 3;
/// How many pieces are quoted on each side of a slip, in a line that is too long to quote whole.
const CONTEXT_PIECES: usize = 4;

/// A place where the output is not the expected text, apart from the values of its numbers.
struct Hunk<'a> {
    place: Range<usize>,
    wanted: &'a str,
    /// The slip that it is. Without one, it is a wrong answer.
    kind: Option<HintKind>,
    /// The two texts with their neighbours.
    quoted: [&'a str; 2],
}

pub fn suspect(texts: &Texts<'_>) -> Option<Suspect> {
    let mut slips = Vec::new();
    let is_whole = texts.comparison.is_some() && texts.partial().is_none();
    for hunk in hunks(texts) {
        match hunk.kind {
            Some(Whitespace | LetterCase | Wording) => slips.push(hunk),
            _ if is_whole => return None,
            _ => {}
        }
    }
    let mend = |but: Option<usize>| {
        let (mut mended, mut copied) = (String::new(), 0);
        for (_, slip) in slips.iter().enumerate().filter(|(index, _)| Some(*index) != but) {
            mended.extend([&texts.output[copied..slip.place.start], slip.wanted]);
            copied = slip.place.end;
        }
        mended + &texts.output[copied..]
    };
    let matters = |index: usize| match texts.comparison {
        Some(it) if slips.len() <= MAX_WEIGHED => {
            !it.accepts_bytes(texts.expected.as_bytes(), mend(Some(index)).as_bytes())
        }
        Some(it) => is_whole && !(it.ignore_case && slips[index].kind == Some(LetterCase)),
        // Which of several slips a checker minds is not known.
        None => slips.iter().filter(|it| it.kind != Some(Whitespace)).count() == 1,
    };
    let first = |kind| (0..slips.len()).find(|&it| slips[it].kind == Some(kind) && matters(it));
    let slip = &slips[first(Wording).or_else(|| first(LetterCase))?];
    let line = line_at(texts.output, slip.place.start);
    let change = Change { line, printed: slip.quoted[0], expected: slip.quoted[1] };
    let lead = match slip.kind? {
        LetterCase => "Only capital and small letters differ, and the spacing",
        _ if is_whole && pieces(texts.expected).any(is_number) => {
            "Your numbers are right, but the text around them is not"
        }
        _ => "Only your wording is wrong",
    };
    let text = format!("{lead}: {change}. Copy the text exactly, with its punctuation and spaces.");
    Some(Suspect::new(slip.kind?, text, mend(None)))
}

/// The slips of form near the start of an output, whether or not its values are right.
pub fn slips(texts: &Texts<'_>) -> Vec<HintKind> {
    let mut kinds = Vec::from_iter(hunks(texts).take(MAX_WEIGHED).filter_map(|hunk| hunk.kind));
    let ending = |text: &str| text.len() - text.trim_end().len();
    kinds.extend((ending(texts.output) != ending(texts.expected)).then_some(Whitespace));
    kinds.extend(kinds.contains(&Prompt).then_some(DebugOutput));
    kinds
}

fn hunks<'a>(texts: &Texts<'a>) -> impl Iterator<Item = Hunk<'a>> {
    let texts = *texts;
    let lines = |text: &'a str| text.split_inclusive('\n');
    let pairs: Vec<_> = match lines(texts.output).count() == lines(texts.expected).count() {
        true => lines(texts.output).zip(lines(texts.expected)).collect(),
        false => vec![(texts.output, texts.expected)],
    };
    let given = texts.input.lines().take(MAX_LINES).flat_map(pieces).filter(|it| !is_number(it));
    let classifier = Classifier { texts, given: given.collect() };
    pairs.into_iter().filter(|(a, b)| a != b).flat_map(move |(a, b)| classifier.align(a, b))
}

/// Tells a slip in the fixed text from a wrong answer.
struct Classifier<'a> {
    texts: Texts<'a>,
    /// The words and signs of the input. What comes from there is no fixed text.
    given: HashSet<&'a str>,
}

impl<'a> Classifier<'a> {
    fn align(&self, printed: &'a str, wanted: &'a str) -> Vec<Hunk<'a>> {
        let sides = [printed, wanted].map(|it| Vec::from_iter(pieces(it).take(MAX_PIECES + 1)));
        if sides.iter().any(|side| side.len() > MAX_PIECES) {
            return Vec::new();
        }
        let span = |side: usize, at: &Range<usize>| {
            let length = |end: usize| sides[side][..end].iter().map(|it| it.len()).sum::<usize>();
            length(at.start)..length(at.end)
        };
        let around = |side: usize, at: &Range<usize>| {
            let is_short = wanted.len().max(printed.len()) <= MAX_QUOTED_CHARS;
            let reach = if is_short { usize::MAX } else { CONTEXT_PIECES };
            let on_line = |piece: &&&str| **piece != "\n";
            let before = sides[side][..at.start].iter().rev().take(reach);
            let after = sides[side][at.end..].iter().take(reach);
            let counts = (before.take_while(on_line).count(), after.take_while(on_line).count());
            [printed, wanted][side][span(side, &(at.start - counts.0..at.end + counts.1))].trim()
        };
        let start = offset(self.texts.output, printed);
        let hunk = |[here, there]: [Range<usize>; 2]| {
            let (own, right) = (span(0, &here), span(1, &there));
            // In `The checksum is !`, the sign is the answer.
            let last = wanted[..right.end].trim_end();
            let is_value = last.len() > right.start
                && last.split_whitespace().last().is_some_and(is_sign)
                && wanted[last.len()..].lines().next().is_none_or(|it| it.trim().is_empty());
            // Without a word of its own, a line's signs are a board or an operator. A comma, a
            // unit and the sign after a label are not.
            let changed = [&printed[own.clone()], &wanted[right.clone()]].concat();
            let is_drawn = is_run_of_signs(printed, &own) || is_run_of_signs(wanted, &right);
            let line = wanted[..right.start].rfind('\n').map_or(0, |end| end + 1);
            let line = wanted[line..].lines().next().unwrap_or_default();
            let is_text = !is_value
                && !is_drawn
                && (self.is_sentence(line)
                    || matches!(&*changed.replace(' ', ""), "," | "$" | "%" | ":=" | "=:"));
            // The `a` of `Vowels: a e` is no article.
            let next = pieces(&wanted[right.end..]).find(|it| it.contains(char::is_alphabetic));
            let is_inside = wanted[..right.start].contains(char::is_alphabetic)
                && next.is_some_and(|word| word.len() > 1);
            Hunk {
                kind: self.slip(&printed[own.clone()], &wanted[right.clone()], is_text, is_inside),
                place: start + own.start..start + own.end,
                wanted: &wanted[right],
                quoted: [around(0, &here), around(1, &there)],
            }
        };
        differences(&sides).into_iter().map(hunk).collect()
    }

    /// Whether `line` has a word of fixed text. `XO` is a row of a board, unless the student's code
    /// has it as a text of its own, as with `NO`.
    fn is_sentence(&self, line: &str) -> bool {
        let is_literal = |word: &str| {
            let ends = ["\"", "'", "\\n", "."];
            let starts = ['"', '\''].map(|quote| format!("{quote}{word}"));
            starts.iter().any(|start| {
                ends.iter().any(|end| self.texts.source.contains(&format!("{start}{end}")))
            })
        };
        pieces(line).filter(|it| !self.given.contains(it)).any(
            |word| match HashSet::<_>::from_iter(word.chars().filter(|c| c.is_alphabetic())).len() {
                0 | 1 => false,
                2 => word.contains(char::is_lowercase) || is_literal(word),
                _ => true,
            },
        )
    }

    fn slip(
        &self,
        printed: &str,
        wanted: &str,
        is_text: bool,
        is_inside: bool,
    ) -> Option<HintKind> {
        let Texts { profile, source, expected, .. } = self.texts;
        let [own, right]: [Vec<_>; 2] =
            [printed, wanted].map(|it| pieces(it).filter(|it| !it.trim().is_empty()).collect());
        let both = || own.iter().chain(&right);
        let is_new =
            |word: &&str| !is_sign(word) && profile.is_foreign(word) && !self.given.contains(word);
        // These change no meaning, so one too many or too few is a slip, inside a sentence.
        let is_filler = matches!(Vec::from_iter(both())[..], [word] if FILLERS.contains(word));
        if is_filler && is_inside && !both().any(|word| self.given.contains(word)) {
            return Some(Wording);
        } else if right.is_empty() && own.iter().any(is_new) {
            return Some(Prompt);
        } else if both().any(|piece| piece.contains(|c: char| c.is_ascii_digit())) {
            return None;
        } else if own.concat() == right.concat() {
            return Some(Whitespace);
        } else if both().any(|piece| self.given.contains(piece)) {
            return None;
        } else if own.concat().to_lowercase() == right.concat().to_lowercase() {
            return Some(LetterCase);
        } else if !is_text || both().any(|it| is_sign(it) && !PUNCTUATION.contains(it)) {
            return None;
        }
        let [own, right] = [&own, &right]
            .map(|side| Vec::from_iter(side.iter().copied().filter(|piece| !is_sign(piece))));
        let is_written = own.iter().all(|word| source.contains(word));
        let is_misspelt = |(own, right): (&&str, &&str)| {
            let [a, b] = [own, right].map(|word| deunicode(word).to_lowercase());
            let allowed = 1 + usize::from(b.len() >= LONG_WORD);
            // A word that begins otherwise is often the opposite, as `impossible` is.
            let is_near = (SHORTEST_WORD..=LONGEST_WORD).contains(&b.len())
                && a.len().abs_diff(b.len()) <= allowed
                && a.bytes().next() == b.bytes().next()
                && strsim::osa_distance(&a, &b) <= allowed;
            a == b
                || matches!((*own, *right), ("a", "an") | ("an", "a"))
                || (is_near && is_new(own))
        };
        let is_typo = own.len() == right.len() && own.iter().zip(&right).all(is_misspelt);
        let is_label = || {
            right.iter().any(|word| word.len() > 1)
                && right.iter().all(|word| profile.is_fixed(word))
                && own.iter().all(|word| is_new(word) || profile.is_fixed(word))
                && (own.is_empty() || profile.cases() >= MIN_CASES_TO_REWORD)
                && pieces(expected).any(is_number)
                && !denies(printed)
                && !denies(wanted)
        };
        (is_written && (is_typo || is_label())).then_some(Wording)
    }
}

/// Where the pieces of two lines differ, on each side. All numbers count as the same.
fn differences<'a>(sides: &[Vec<&'a str>; 2]) -> Vec<[Range<usize>; 2]> {
    let mask = |piece: &&'a str| if is_number(piece) { "0" } else { piece };
    let [old, new] = [0, 1].map(|side| Vec::from_iter(sides[side].iter().map(mask)));
    // A lone space that two sentences share does not part their differences.
    let mut places: Vec<[Range<usize>; 2]> = Vec::new();
    let steps = capture_diff_slices(Algorithm::Myers, &old, &new);
    for step in steps.iter().filter(|step| step.tag() != DiffTag::Equal) {
        match (places.last_mut(), step.old_range(), step.new_range()) {
            (Some([a, b]), here, there)
                if old.get(a.end..here.start) == Some(&[" "]) && b.end < there.start =>
            {
                (a.end, b.end) = (here.end, there.end);
            }
            (_, here, there) => places.push([here, there]),
        }
    }
    places
}

fn is_sign(piece: &str) -> bool {
    !piece.contains(char::is_alphanumeric)
}

/// Whether a sign at `place` touches another, as in a board, a bar or `<=`. Punctuation stands alone,
/// or beside a bracket, a quotation mark or a unit.
fn is_run_of_signs(text: &str, place: &Range<usize>) -> bool {
    let is_mark = |c: &char| c.is_ascii_punctuation() && !"()[]'\"%$-".contains(*c);
    let around = text[..place.start].chars().next_back().into_iter();
    let around = around.chain(text[place.clone()].chars()).chain(text[place.end..].chars().next());
    Vec::from_iter(around).windows(2).any(|pair| pair.iter().all(is_mark))
}
