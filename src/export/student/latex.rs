//! Takes out of a LaTeX source what is never typeset.

use std::collections::HashMap;

use regex::Regex;

/// Whatever matters here. In a piece that no group names, `%` and `\if` are plain text.
const PIECE: &str = r"(?xs) (?<comment> \\begin\{comment\}.*?\\end\{comment\} | %[^\n]* )
    | \\begin\{(?:verbatim|lstlisting|minted)\}.*?\\end\{\w+\}
    | \\verb\|[^|]*\| | \\(?:url|href)\{[^}]*\} | \\end\{document\}
    | \\newif\s*\\if(?<new>[a-zA-Z]+) | \\let\s*\\if(?<alias>[a-zA-Z]+)\s*=?\s*\\[a-zA-Z]+
    | \\(?<word> unless\s*\\if[a-zA-Z]* | [a-zA-Z]+ ) | \\. | [{}]";

/// `source` without comments and false branches, and whether a conditional may still hide text.
pub fn typeset(source: &str) -> (String, bool) {
    let (mut text, mut done, mut depth, mut is_in_doubt) = (String::new(), 0, 0_usize, false);
    // Each open conditional has whether its present branch is typeset, if that is known.
    let mut open = Vec::<Option<bool>>::new();
    let mut switches = HashMap::<&str, Option<bool>>::new();
    for found in Regex::new(PIECE).expect("a valid pattern").captures_iter(source) {
        let whole = found.get(0).expect("the whole match");
        let (before, piece) = (&source[done..whole.start()], whole.as_str());
        let group = |name| found.name(name).map(|it| it.as_str());
        let (word, is_seen) = (group("word").unwrap_or_default(), !open.contains(&Some(false)));
        done = whole.end();
        if is_seen {
            text += before;
        } else {
            // A command that drops its argument hides text wherever it is used.
            is_in_doubt |= before.contains('#');
        }
        // What stands in braces may be a definition, which takes effect at another time.
        let is_certain = depth == 0 && !open.contains(&None);
        let mut is_kept = is_seen && group("comment").is_none();
        if word.starts_with("unless\\") || (word.starts_with("if") && word != "iff") {
            let switch = switches.get(&word[2..]);
            let value = match word {
                "iftrue" | "iffalse" => Some(word == "iftrue"),
                _ => switch.copied().flatten().filter(|_| depth == 0),
            };
            // A command such as `\ifthenelse` takes its branches as arguments, and has no `\fi`.
            if value.is_some() || switch.is_some() || !source[done..].trim_start().starts_with('{')
            {
                open.push(value);
            }
            is_kept &= value.is_none();
            is_in_doubt |= is_kept;
        } else if let ("else", Some(Some(value))) = (word, open.last_mut()) {
            (*value, is_kept) = (!*value, false);
        } else if word == "fi" {
            is_kept &= open.pop().flatten().is_none();
        } else if is_seen {
            let set = |ending, value| Some((word.strip_suffix(ending)?, value));
            let set = set("true", true).or(set("false", false));
            let set = set.filter(|(name, _)| switches.contains_key(name));
            if let Some((name, value)) = set.or(group("new").map(|name| (name, false))) {
                switches.insert(name, is_certain.then_some(value));
            }
            switches.extend(group("alias").map(|name| (name, None)));
            match piece {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                r"\end{document}" if is_certain => return (text + piece + "\n", is_in_doubt),
                _ => {}
            }
        }
        if is_kept {
            text += piece;
        }
    }
    if !open.contains(&Some(false)) {
        text += &source[done..];
    }
    (text, is_in_doubt || !open.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_false_branch_goes_and_an_unknown_one_is_reported() {
        for (source, expected, is_in_doubt) in [
            (r"a\iffalse b \ifdefined\x c \else d \fi e \fi f", "a f", false),
            ("a\\iffalse b % \\fi\n \\else c\\fi d", "a c d", false),
            (r"\iftrue a\else b \ifthenelse{}{}{} \fi $\iff$", r" a $\iff$", false),
            (r"\newif\ifs\ifs a\fi\strue\ifs b\else c\fi", r"\newif\ifs\strue b", false),
            (r"a\end{document} b", "a\\end{document}\n", false),
            (r"\def\s#1{\iffalse #1\fi}\s{a}", r"\def\s#1{}\s{a}", true),
            (r"a\iffalse b", "a", true),
        ] {
            assert_eq!(typeset(source), (expected.to_owned(), is_in_doubt), "{source}");
        }
        for source in [r"\ifx\a\b c\else d\fi", r"\newif\ifs\def\on{\strue}\ifs a\fi"] {
            assert_eq!(typeset(source), (source.to_owned(), true));
        }
    }
}
