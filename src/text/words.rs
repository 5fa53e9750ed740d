//! Small pieces of English, and the order in which people expect names.

use std::cmp::Ordering;
use std::fmt::Display;

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c`; a long list ends in `and 12 more`.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(10).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The candidate that `word` is probably a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    let best = scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, candidate)| candidate)
}

/// Compares runs of digits by value, so that `2` comes before `10`, and keeps folders together.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    pieces(a).cmp(pieces(b)).then_with(|| a.cmp(b))
}

/// Sort keys: one for each run of digits, and one for each other byte.
fn pieces(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| match run[0] {
        b'0'..=b'9' => {
            let zeros = run.iter().take_while(|&&digit| digit == b'0').count();
            (b'0', run.len() - zeros, &run[zeros..])
        }
        b'/' => (0, 0, &run[..0]),
        other => (other.to_ascii_lowercase(), 0, &run[..0]),
    })
}

/// The first `most` characters, and `…` if there are more.
pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value() {
        let mut names = ["b/10", "B/3", "b-x/1", "b/2", "b/02", "a99999999999999999999999", "a9"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(
            names,
            ["a9", "a99999999999999999999999", "b/02", "b/2", "B/3", "b/10", "b-x/1"]
        );
    }

    #[test]
    fn a_slip_finds_its_word_and_nonsense_finds_none() {
        assert_eq!(nearest("memroy", ["time", "memory"]), Some("memory"));
        assert_eq!(nearest("time_limit", ["time", "memory"]), Some("time"));
        assert_eq!(nearest("zzz", ["time", "memory"]), None);
    }
}
