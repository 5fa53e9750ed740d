//! Finds the part of an output that a checker's message speaks of.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// Words that number the parts of an output. After another word, a number is likely to be a value.
const PARTS: [&str; 12] = [
    "case", "test", "testcase", "query", "board", "grid", "table", "block", "step", "move",
    "round", "game",
];
/// A line that the message quotes may be this far from its number, because of a header.
const MAX_HEADER_LINES: usize = 2;

/// `line 14`, `case #2`, or testlib's `3rd numbers`. Those of the input are matched to be skipped.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    let place =
        r"(?<noun>[a-z]+) ?#?(?<number>\d+)|(?<nth>\d+)(?:st|nd|rd|th) (?<counted>[a-z]+?)s?";
    // Only ASCII joins a word here, since Chinese puts no space around `case 3`.
    pattern(&format!(r"(?-u)(?<input>\binput )?\b(?:{place})\b(?<of> (?:of|in) (?:the )?input)?"))
});
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[`'"]([^`'"]+)[`'"]"#));

/// A place in an output.
#[derive(Debug, PartialEq)]
pub struct Citation {
    /// The indices of its lines.
    pub lines: Range<usize>,
    pub basis: Basis,
}

/// How a place was found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Basis {
    /// The message gives its line, or counts words.
    Position,
    /// The output labels its parts as the message does.
    Heading,
    /// The output's parts are set apart by empty lines, or the message quotes the part.
    Layout,
    /// Each part is presumed to take one line.
    Guess,
}

/// The first place that `message` names and that `lines` have.
pub fn find(message: &str, lines: &[&str]) -> Option<Citation> {
    NUMBERED.captures_iter(&message.to_lowercase()).find_map(|found| {
        if found.name("input").or(found.name("of")).is_some() {
            return None;
        }
        let noun = found.name("noun").or(found.name("counted"))?.as_str();
        let number: usize = found.name("number").or(found.name("nth"))?.as_str().parse().ok()?;
        let index = number.checked_sub(1)?;
        let one = |index: usize, basis| {
            (index < lines.len()).then(|| Citation { lines: index..index + 1, basis })
        };
        match noun {
            "line" => one(index, Basis::Position),
            "word" | "token" | "number" if found.name("nth").is_some() => {
                one(line_of_word(lines, index)?, Basis::Position)
            }
            _ if PARTS.contains(&noun) => under_heading(lines, noun, number)
                .or_else(|| one(quoted_near(message, lines, index)?, Basis::Layout))
                .or_else(|| block(lines, index))
                .or_else(|| one(index, Basis::Guess)),
            _ => None,
        }
    })
}

/// What `message` has in quotes.
pub fn quotations(message: &str) -> impl Iterator<Item = &str> {
    QUOTED.captures_iter(message).filter_map(|found| Some(found.get(1)?.as_str()))
}

fn line_of_word(lines: &[&str], index: usize) -> Option<usize> {
    let mut words = 0;
    lines.iter().position(|line| {
        words += line.split_whitespace().count();
        words > index
    })
}

/// The lines from one such as `Case #2:` up to the next of its kind.
fn under_heading(lines: &[&str], noun: &str, number: usize) -> Option<Citation> {
    let number_of = |line: &&str| {
        let (start, rest) = line.trim_start().split_at_checked(noun.len())?;
        let digits =
            rest.trim_start_matches([' ', '#']).split(|c: char| !c.is_ascii_digit()).next();
        digits.filter(|_| start.eq_ignore_ascii_case(noun))?.parse::<usize>().ok()
    };
    let start = lines.iter().position(|line| number_of(line) == Some(number))?;
    let below = lines[start + 1..].iter().take_while(|line| number_of(line).is_none()).count();
    Some(Citation { lines: start..start + 1 + below, basis: Basis::Heading })
}

fn quoted_near(message: &str, lines: &[&str], index: usize) -> Option<usize> {
    let quotation = quotations(message).next()?;
    let mut near = lines.iter().enumerate().skip(index).take(MAX_HEADER_LINES + 1);
    near.find(|(_, line)| line.trim() == quotation).map(|(index, _)| index)
}

/// One of the runs of lines between empty ones. A lone line above them is a header, such as a count.
fn block(lines: &[&str], index: usize) -> Option<Citation> {
    let (mut blocks, mut start) = (Vec::new(), 0);
    for run in lines.split(|line| line.trim().is_empty()) {
        blocks.extend((!run.is_empty()).then_some(start..start + run.len()));
        start += run.len() + 1;
    }
    let [first, second, ..] = &blocks[..] else { return None };
    let header = usize::from(first.len() == 1 && second.len() > 1);
    Some(Citation { lines: blocks.get(index.checked_add(header)?)?.clone(), basis: Basis::Layout })
}

#[cfg(test)]
mod tests {
    use super::Basis::*;
    use super::*;

    #[test]
    fn a_message_finds_its_part_of_the_output() {
        let (list, boards) = ("3|1 1|1 2|2 2", "2||a|b||c|d");
        let cases = "Case #1: 5|x|Case #12: 0|Case #2: 7|y|Case #3: 1";
        for (message, output, found) in [
            ("line 3: too large", list, Some((2..3, Position))),
            ("expected 2 on Line 4", list, Some((3..4, Position))),
            ("4th numbers differ - expected: '7', found: '1'", list, Some((2..3, Position))),
            ("在line 3处出错", list, Some((2..3, Position))),
            ("2nd lines differ", list, Some((1..2, Position))),
            ("Step 2, `1 2`, is a wall.", list, Some((2..3, Layout))),
            ("test 2 is wrong", list, Some((1..2, Guess))),
            ("In board 2, line 1 is full", boards, Some((5..7, Layout))),
            ("test case #2: expected 1", cases, Some((3..5, Heading))),
            ("You find only 2 of the 3.", boards, None),
            ("the number 2 is missing", list, None),
            ("input line 2 has no answer", list, None),
            ("line 2 of the input has no answer", list, None),
            ("line 0, line 5, board 18446744073709551615, line 99999999999999999999", list, None),
        ] {
            let lines: Vec<_> = output.split('|').collect();
            assert_eq!(find(message, &lines).map(|it| (it.lines, it.basis)), found, "{message}");
        }
    }
}
