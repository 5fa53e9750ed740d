//! How far two pieces of text agree, with or without regard to letter case.

/// The most bytes that a character takes.
pub const LONGEST_CHARACTER: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Matters,
    IgnoredInAscii,
    Ignored,
}

pub fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// The number of equal bytes with which both begin.
#[inline]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    const NEAR: usize = 32;
    const BLOCK: usize = 1024;
    // Where differences are dense, as with CRLF, a call to `memcmp` costs more than it saves.
    let near = wordwise(&a[..a.len().min(NEAR)], b);
    if near < NEAR {
        return near;
    }
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK));
    let far = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    far + wordwise(&a[far..], &b[far..])
}

/// The same, eight bytes at a time.
#[inline]
fn wordwise(a: &[u8], b: &[u8]) -> usize {
    let mut equal = 0;
    for (x, y) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        match u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y) {
            0 => equal += 8,
            unlike => return equal + unlike.trailing_zeros() as usize / 8,
        }
    }
    equal + a[equal..].iter().zip(&b[equal..]).take_while(|(a, b)| a == b).count()
}

/// The lengths of the beginnings of `a` and `b` that agree; they end between characters.
///
/// Each must hold [`LONGEST_CHARACTER`] bytes, or all that is left of its text.
#[inline]
pub fn agreement(a: &[u8], b: &[u8], case: Case) -> (usize, usize) {
    let (mut i, mut j) = (0, 0);
    loop {
        let equal = common_prefix(&a[i..], &b[j..]);
        let begun = unfinished(&a[i..i + equal]);
        // At the very start, a character that is cut off is cut off by the end of the text.
        let may_go_on =
            |next: Option<&u8>| next.map_or(i + equal > begun, |&byte| is_continuation(byte));
        let split = begun > 0 && (may_go_on(a.get(i + equal)) || may_go_on(b.get(j + equal)));
        let whole = if split { equal - begun } else { equal };
        (i, j) = (i + whole, j + whole);
        match same_letter(&a[i..], &b[j..], case) {
            Some((in_a, in_b)) => (i, j) = (i + in_a, j + in_b),
            None => return (i, j),
        }
    }
}

/// How many bytes at the end are the beginning of a longer character.
#[inline]
fn unfinished(bytes: &[u8]) -> usize {
    let last = bytes.iter().rev().take(LONGEST_CHARACTER - 1).zip(1..);
    match last.into_iter().find(|(byte, _)| !is_continuation(**byte)) {
        Some((lead, length)) if lead.leading_ones() as usize > length => length,
        _ => 0,
    }
}

/// The lengths of the first characters, if they differ in case at most.
#[inline]
fn same_letter(a: &[u8], b: &[u8], case: Case) -> Option<(usize, usize)> {
    let (x, y) = (a.first()?, b.first()?);
    match case {
        Case::Matters => None,
        _ if x.is_ascii() && y.is_ascii() => x.eq_ignore_ascii_case(y).then_some((1, 1)),
        Case::IgnoredInAscii => None,
        Case::Ignored => {
            let (x, y) = (first_character(a)?, first_character(b)?);
            (fold(x) == fold(y)).then_some((x.len_utf8(), y.len_utf8()))
        }
    }
}

fn first_character(bytes: &[u8]) -> Option<char> {
    bytes[..bytes.len().min(LONGEST_CHARACTER)].utf8_chunks().next()?.valid().chars().next()
}

/// One form for all cases of a letter. Going through upper case joins `σ` and `ς`.
pub fn fold(letter: char) -> char {
    fn single(mut letters: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if letters.len() == 1 { letters.next() } else { None }
    }
    let upper = single(letter.to_uppercase()).unwrap_or(letter);
    single(upper.to_lowercase()).unwrap_or(upper)
}
