//! How far two pieces of text agree, with or without regard to letter case.

pub const MAX_CHAR_BYTES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LetterCase {
    Significant,
    IgnoredInAscii,
    Ignored,
}

pub fn is_continuation(byte: u8) -> bool {
    matches!(byte, 0x80..=0xBF)
}

/// The number of equal bytes with which both begin.
#[inline]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    /// Where differences are this dense, as with CRLF, a call to `memcmp` costs more than it saves.
    const SHORT_PREFIX: usize = 32;
    /// `memcmp` finds the block that differs, which is then short enough to search by words.
    const BLOCK_BYTES: usize = 1024;
    let near = common_prefix_by_words(&a[..a.len().min(SHORT_PREFIX)], b);
    if near < SHORT_PREFIX {
        return near;
    }
    let blocks = a.chunks_exact(BLOCK_BYTES).zip(b.chunks_exact(BLOCK_BYTES));
    let far = BLOCK_BYTES * blocks.take_while(|(a, b)| a == b).count();
    far + common_prefix_by_words(&a[far..], &b[far..])
}

#[inline]
fn common_prefix_by_words(a: &[u8], b: &[u8]) -> usize {
    let mut equal = 0;
    for (x, y) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        match u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y) {
            0 => equal += 8,
            // In little-endian order, the lowest bit that differs lies in the first such byte.
            differing_bits => return equal + differing_bits.trailing_zeros() as usize / 8,
        }
    }
    equal + a[equal..].iter().zip(&b[equal..]).take_while(|(a, b)| a == b).count()
}

/// The lengths of the beginnings of `a` and `b` that agree; they end between characters.
///
/// Each slice must hold [`MAX_CHAR_BYTES`] bytes, or all that is left of its text.
#[inline]
pub fn matching_prefixes(a: &[u8], b: &[u8], case: LetterCase) -> (usize, usize) {
    let (mut i, mut j) = (0, 0);
    loop {
        let equal = common_prefix(&a[i..], &b[j..]);
        let incomplete = incomplete_char_bytes(&a[i..i + equal]);
        // At the very start, a character that is cut off is cut off by the end of the text.
        let may_continue =
            |next: Option<&u8>| next.map_or(i + equal > incomplete, |&byte| is_continuation(byte));
        let splits_char =
            incomplete > 0 && (may_continue(a.get(i + equal)) || may_continue(b.get(j + equal)));
        let whole = if splits_char { equal - incomplete } else { equal };
        (i, j) = (i + whole, j + whole);
        match same_letter(&a[i..], &b[j..], case) {
            Some((in_a, in_b)) => (i, j) = (i + in_a, j + in_b),
            None => return (i, j),
        }
    }
}

/// How many bytes at the end are the beginning of a longer character.
#[inline]
fn incomplete_char_bytes(bytes: &[u8]) -> usize {
    let mut last = bytes.iter().rev().take(MAX_CHAR_BYTES - 1).zip(1..);
    match last.find(|(byte, _)| !is_continuation(**byte)) {
        // The first byte of a character has a leading one for each of its bytes.
        Some((lead, length)) if lead.leading_ones() as usize > length => length,
        _ => 0,
    }
}

/// The lengths of the first characters, if they differ in case at most.
#[inline]
fn same_letter(a: &[u8], b: &[u8], case: LetterCase) -> Option<(usize, usize)> {
    let (x, y) = (a.first()?, b.first()?);
    match case {
        LetterCase::Significant => None,
        _ if x.is_ascii() && y.is_ascii() => x.eq_ignore_ascii_case(y).then_some((1, 1)),
        LetterCase::IgnoredInAscii => None,
        LetterCase::Ignored => {
            let (x, y) = (first_character(a)?, first_character(b)?);
            (fold_case(x) == fold_case(y)).then_some((x.len_utf8(), y.len_utf8()))
        }
    }
}

pub fn first_character(bytes: &[u8]) -> Option<char> {
    bytes[..bytes.len().min(MAX_CHAR_BYTES)].utf8_chunks().next()?.valid().chars().next()
}

/// Maps all cases of a letter to one form. Going through upper case joins `σ` and `ς`.
pub fn fold_case(letter: char) -> char {
    fn single(mut letters: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if letters.len() == 1 { letters.next() } else { None }
    }
    let upper = single(letter.to_uppercase()).unwrap_or(letter);
    single(upper.to_lowercase()).unwrap_or(upper)
}
