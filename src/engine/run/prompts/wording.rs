//! Whether a piece of text is worded as a request for input.

use std::collections::HashSet;

/// A sentence that begins with one of these asks, however it ends.
const OPENING_WORDS: [&str; 14] = [
    "choose", "give", "how", "input", "insert", "pick", "please", "press", "provide", "select",
    "type", "what", "which", "write",
];
/// These make a sentence a statement, even after an opening word, as in `Input is invalid`.
const STATING_WORDS: [&str; 7] = ["error", "invalid", "is", "must", "not", "too", "was"];
/// If these could be prompts, `not ` and then `prime` would be both answers at once.
const NEGATIONS: [&str; 11] = ["a", "an", "dis", "im", "in", "is", "isn", "no", "non", "not", "un"];

fn tokens(text: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(text).to_lowercase();
    let is_letter = |c: char| c.is_alphabetic();
    let words = text.split(|c| !is_letter(c)).filter(|word| !word.is_empty());
    let numbers = text.split(|c: char| !c.is_numeric()).filter(|number| !number.is_empty());
    if text.contains(is_letter) {
        words.map(Into::into).collect()
    } else {
        numbers.map(Into::into).collect()
    }
}

pub fn word_count(text: &[u8]) -> usize {
    let text = String::from_utf8_lossy(text);
    text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count()
}

pub fn is_blank(text: &[u8]) -> bool {
    text.trim_ascii().is_empty()
}

/// Whether the text ends as prompts do, leaving aside a remark such as `(y/n)`.
pub fn ends_in_mark(text: &[u8]) -> bool {
    let is_line = text.ends_with(b"\n");
    if is_line && word_count(text) == 0 {
        return false;
    }
    let text = String::from_utf8_lossy(text);
    let mut text = text.trim_end();
    if text.ends_with([')', ']']) {
        text = text.rfind(['(', '[']).map_or(text, |start| text[..start].trim_end());
    }
    text.ends_with([':', '?', '>', '=', '：', '？', '؟', '»', '→'])
        || (!is_line && text.ends_with(['$', '#', '%']) && !text.contains(char::is_numeric))
}

pub fn has_asking_word(text: &[u8]) -> bool {
    let is_in = |list: &[&str], word: Option<&String>| word.is_some_and(|it| list.contains(&&**it));
    let words = tokens(text);
    words.iter().any(|word| word == "enter")
        || (is_in(&OPENING_WORDS, words.first())
            && (words[0].starts_with("wh") || !is_in(&STATING_WORDS, words.get(1)))
            && !is_labelled_value(text))
}

/// Whether the text is like `Type: upper case` or `Input value: 5`, with one word on either side.
fn is_labelled_value(text: &[u8]) -> bool {
    let is_word = |part: &str| part.trim().chars().all(|c| c.is_alphanumeric() || ".-".contains(c));
    String::from_utf8_lossy(text).split_once([':', '=']).is_some_and(|(label, value)| {
        value.contains(char::is_alphanumeric) && (is_word(label) || is_word(value))
    })
}

/// Whether the text leaves the choice between yes and no to its reader.
fn offers_yes_or_no(text: &[u8]) -> bool {
    let has = |word: &str| tokens(text).iter().any(|it| it == word);
    quotes(text, b"y/n")
        || quotes(text, b"yes/no")
        || (text.contains(&b'?') && (has("yes") && has("no") || has("y") && has("n")))
}

/// Whether the text cannot be a heading of answers, as `Divisors:` can, or a remark like `You may enter`.
pub fn is_request(text: &[u8]) -> bool {
    let has_verb_first = |word: &String| word == "enter" || OPENING_WORDS.contains(&&**word);
    text.trim_ascii_end().ends_with(b"?")
        || offers_yes_or_no(text)
        || (has_asking_word(text)
            && (ends_in_mark(text) || tokens(text).first().is_some_and(has_verb_first)))
}

/// Whether the text is a line of a menu, like `2. Quit` or `2) Quit`.
pub fn is_option(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    let digits = text.iter().take_while(|it| it.is_ascii_digit()).count();
    digits > 0
        && matches!(text[digits..].trim_ascii_start(), [b'.' | b')' | b'-', ..])
        && word_count(text) > 0
}

/// Whether the text is like `=== Squares ===`, whose last mark is an ornament.
pub fn is_title(text: &[u8]) -> bool {
    matches!(text.trim_ascii(), [b'=' | b'<' | b'>' | b'-' | b'*', .., b'=' | b'>'])
        && text.ends_with(b"\n")
        && !has_asking_word(text)
}

/// Whether the text calls for one more of the same, as `Try again` does.
pub fn continues(text: &[u8]) -> bool {
    tokens(text).iter().any(|word| ["again", "another", "next"].contains(&&**word))
}

/// The words of the text that are long enough to say what it is about.
pub fn topics(text: &[u8]) -> impl Iterator<Item = String> {
    tokens(text).into_iter().filter(|word| word.chars().count() > 3)
}

/// Whether the text, which is one line with or without its end, plainly asks for something.
pub fn asks(text: &[u8]) -> bool {
    ends_in_mark(text) || has_asking_word(text) || offers_yes_or_no(text)
}

/// Whether a line that does not plainly ask has words enough to be a prompt, as in another language.
pub fn may_ask(text: &[u8]) -> bool {
    if text.ends_with(b"\n") {
        return word_count(text) >= 2;
    }
    let words = tokens(text);
    let is_negation = words != ["a"]
        && words.iter().all(|word| NEGATIONS.contains(&&**word))
        && !text.iter().any(u8::is_ascii_digit);
    word_count(text) > 0 && !is_negation
}

pub fn states(text: &[u8]) -> bool {
    tokens(text).iter().any(|word| STATING_WORDS.contains(&&**word))
}

/// Whether the text is like `Press Enter to exit`.
pub fn asks_for_key(text: &[u8]) -> bool {
    let words = tokens(text);
    let mut after = words.iter().skip_while(|word| *word != "press");
    after.any(|word| word == "enter" || word == "key")
}

/// Whether `text` holds `part`, in whatever case.
pub fn quotes(text: &[u8], part: &[u8]) -> bool {
    let [text, part] = [text, part.trim_ascii()].map(<[u8]>::to_ascii_lowercase);
    memchr::memmem::find(&text, &part).is_some()
}

/// The words and the numbers of an expected output.
pub struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn of(text: &[u8]) -> Self {
        let text = String::from_utf8_lossy(text).to_lowercase();
        let words = text.split(|c: char| !c.is_alphabetic());
        let numbers = text.split(|c: char| !c.is_numeric());
        let distinct: HashSet<_> = words.chain(numbers).collect();
        Self(distinct.into_iter().map(Into::into).collect())
    }

    /// Whether it has all words of `text`, or all its numbers if that has no words.
    pub fn covers(&self, text: &[u8]) -> bool {
        tokens(text).iter().all(|token| self.0.contains(token))
    }
}
