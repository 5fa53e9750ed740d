//! Reads a test's own text: where it is defined, and which side of an assertion is the expected one.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use super::signatures::Signatures;
use crate::language::scan::{Syntax, code_tokens, identifiers, offset, outermost, outline};
use crate::text::line_at;

/// How many lines of one assertion are read.
const MAX_ASSERTION_LINES: usize = 200;
/// What tests call the value that they want, and the one that they got.
const WANTED: [&str; 6] = ["expect", "want", "correct", "answer", "solution", "ref"];
const GOTTEN: [&str; 6] = ["actual", "got", "result", "output", "student", "observed"];

/// The line on which the test `name` is defined, whose parts may name its suite, class or module.
pub fn line_of(syntax: Syntax, text: &str, name: &str) -> Option<u32> {
    let (items, words) = (outline(syntax, text), Vec::from_iter(identifiers(name)));
    let defines = |at: &usize| match items[*at].name {
        "" => {
            items[*at].head.contains(&"(")
                && items[*at].head.iter().any(|it| words.ends_with(&[it]))
        }
        own => words.ends_with(&[own]),
    };
    let fit = |at: &usize| {
        let around = std::iter::successors(Some(*at), |&at| items[at].parent);
        let heads = Vec::from_iter(around.flat_map(|at| &items[at].head));
        words.iter().filter(|word| heads.contains(word)).count()
    };
    let defined = (0..items.len()).rev().filter(defines).max_by_key(fit);
    // A title in quotes, or a name that is given to a macro, is only found as text.
    let own = name.rsplit([':', '>', '/']).next().unwrap_or(name).trim();
    let at = defined.map(|at| offset(text, items[at].head[0])).or_else(|| text.find(own))?;
    Some(line_at(text, at) as u32)
}

/// The lines of the block that begins at `line`, with the attributes above it, going by indentation.
pub fn block_at(text: &str, line: u32) -> RangeInclusive<u32> {
    let lines = Vec::from_iter(text.lines());
    let Some(own) = lines.get((line as usize).wrapping_sub(1)) else { return line..=line };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_attribute = |line: &str| {
        let is_definition = [" void ", " fn "].iter().any(|it| line.contains(it));
        ["@", "#["].iter().any(|it| line.trim_start().starts_with(it)) && !is_definition
    };
    let above = lines[..line as usize - 1].iter().rev().take_while(|it| is_attribute(it)).count();
    let (mut last, mut has_head) = (line, !is_attribute(own));
    for (number, text) in (line + 1..).zip(&lines[line as usize..]) {
        let is_bracket = text.trim_start().starts_with([')', ']', '}', '{']);
        match indent(text).cmp(&indent(own)) {
            _ if text.trim().is_empty() => continue,
            Ordering::Greater => {}
            Ordering::Equal if is_bracket || is_attribute(text) && !has_head => {}
            Ordering::Equal if !has_head => has_head = true,
            _ => break,
        }
        last = number;
    }
    line - above as u32..=last
}

/// Whether the assertion at `line` has the expected value first, where its text shows that.
pub fn expects_left(syntax: Syntax, text: &str, line: u32, code: &Signatures) -> Option<bool> {
    let lines = block_at(text, line);
    let count = ((lines.end() - line) as usize + 1).min(MAX_ASSERTION_LINES);
    let own = Vec::from_iter(text.lines().skip((line as usize).checked_sub(1)?).take(count));
    let own = own.join("\n");
    let mut tokens = code_tokens(syntax, &own);
    // A short test may begin on the line of its assertion.
    let asserts = |word: &&str| {
        word.starts_with("assert") || word.starts_with("ASSERT_") || word.starts_with("EXPECT_")
    };
    tokens.drain(..tokens.iter().position(asserts).unwrap_or(0));
    let sides = |tokens: &[&str], mark: &[&str]| {
        let at = outermost(tokens).find(|&at| tokens[at..].starts_with(mark))?;
        let (left, right) = (&tokens[..at], &tokens[at + mark.len()..]);
        let end = outermost(right).find(|&at| [",", ")"].contains(&right[at]));
        Some([left, &right[..end.unwrap_or(right.len())]].map(|it| expectedness(it, code)))
    };
    let inner = tokens.iter().position(|it| *it == "(").map(|at| &tokens[at + 1..]);
    let [left, right] = sides(tokens.get(1..)?, &["=", "="])
        .or_else(|| sides(inner?, &[","]))
        .or_else(|| sides(inner?, &["=", "="]))?;
    (left != right).then_some(left > right)
}

/// How much one side of an assertion looks like the expected value: a call of the code does not.
fn expectedness(side: &[&str], code: &Signatures) -> i32 {
    let has = |words: &[&str]| {
        side.iter().any(|token| words.iter().any(|it| token.to_lowercase().starts_with(it)))
    };
    let is_function = |name: &str| code.get(name).is_some_and(|all| all[0].is_function);
    let calls = side.windows(2).any(|pair| pair[1] == "(" && is_function(pair[0]));
    let is_variable = |at: usize| {
        side[at].starts_with(char::is_lowercase)
            && !["true", "false", "null", "nil"].contains(&side[at])
            && !matches!(side.get(at + 1), Some(&"(" | &"!" | &":"))
    };
    let is_literal = !calls && !(0..side.len()).any(is_variable);
    // Each sign outweighs all the weaker ones together.
    4 * i32::from(has(&WANTED)) + i32::from(is_literal) - 2 * i32::from(calls || has(&GOTTEN))
}

#[cfg(test)]
mod tests {
    use super::super::signatures::signatures;
    use super::*;

    #[test]
    fn the_expected_side_is_the_one_that_does_not_come_from_the_code() {
        let code = signatures(Syntax::Python, ["def mean(xs): pass"], "mean");
        let expects = |syntax, text| expects_left(syntax, text, 1, &code);
        assert_eq!(expects(Syntax::Python, "assert mean(xs) == y, 'why'"), Some(false));
        assert_eq!(expects(Syntax::Python, "self.assertEqual(\n  'a',\n  name,\n)"), Some(true));
        assert_eq!(expects(Syntax::Rust, "assert_eq!(expected_output, out);"), Some(true));
        assert_eq!(expects(Syntax::Rust, "assert_eq!(x, Some(vec![1]));"), Some(false));
        assert_eq!(expects(Syntax::C, "TEST(A, B) { EXPECT_EQ(2, mean(a)); }"), Some(true));
        assert_eq!(expects(Syntax::C, "EXPECT_EQ(mean(a), mean(b));"), None);
    }

    #[test]
    fn a_test_is_found_in_its_own_module_and_shown_whole() {
        let text = "use s::one;\nmod a {\n  fn one() {}\n}\nmod b {\n  #[test]\n  fn one() {\n\n    x\n  }\n  fn two() {}\n}";
        assert_eq!(line_of(Syntax::Rust, text, "a::one"), Some(3));
        assert_eq!(line_of(Syntax::Rust, text, "b::one"), Some(7));
        assert_eq!((block_at(text, 7), block_at(text, 6)), (6..=10, 6..=10));
        assert_eq!(block_at("@Test void a() {}\n@Test void b() {}\nvoid c() {}", 2), 2..=2);
        assert_eq!(line_of(Syntax::C, "TEST(A, X) {}\nTEST(B, X) {}", "B.X"), Some(2));
    }
}
