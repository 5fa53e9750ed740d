//! Cuts a line of output into the numbers, words and signs that hints speak of.

pub fn is_number(piece: &str) -> bool {
    let digits = piece.strip_prefix('-').unwrap_or(piece);
    digits.starts_with(|c: char| c.is_ascii_digit()) && piece.parse::<f64>().is_ok()
}

/// Numbers, words, and every other character by itself. Together they are `text` again.
pub fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let digit_at = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
        let numeric = digit_at(0) || (first == '-' && digit_at(1));
        let goes_on = |(index, c): &(usize, char)| match numeric {
            true => c.is_alphanumeric() || (*c == '.' && digit_at(index + 1)),
            false => c.is_alphanumeric() && first.is_alphanumeric(),
        };
        let end = text.char_indices().skip(1).find(|it| !goes_on(it));
        let piece;
        (piece, text) = text.split_at(end.map_or(text.len(), |(index, _)| index));
        Some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_its_sign_and_its_point() {
        let found: Vec<_> = pieces("e2->-3.5. 答案:").collect();
        assert_eq!(found, ["e2", "-", ">", "-3.5", ".", " ", "答案", ":"]);
    }
}
