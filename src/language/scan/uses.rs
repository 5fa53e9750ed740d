//! Finds where a source uses a name, under whatever other name it has imported it.

use std::collections::{BTreeSet, HashSet};

use super::code::{Syntax, code_tokens};
use super::variables::Source;
use super::{is_word, offset};
use crate::language::definition::Language;
use crate::language::slips::is_standard_header;

/// How many tokens of one list of imports are read.
const MAX_LIST: usize = 400;

/// Each place at which the code in `text` uses one of `names`: the offset and the name's index.
/// A name may be qualified, as `Arrays.sort` and `std::sort` are, or be a header's.
pub fn uses_of(names: &[String], language: &Language, text: &str) -> Vec<(usize, usize)> {
    let syntax = Syntax::of(language);
    let tokens = code_tokens(syntax, text);
    let source = Source::new(syntax, text, &tokens);
    let mut found = BTreeSet::new();
    for (index, name) in names.iter().enumerate() {
        let headers = spellings(name.trim_matches(['<', '>']));
        let is_header = |&at: &usize| {
            tokens[..at].ends_with(&["#", "include"]) && headers.iter().any(|it| it == tokens[at])
        };
        let uses = match &code_tokens(syntax, name)[..] {
            [] => Vec::new(),
            [word] => source.uses(word),
            parts => qualified_uses(parts, &source),
        };
        let uses = (0..tokens.len()).filter(is_header).chain(uses);
        found.extend(uses.map(|at| (offset(text, tokens[at]), index)));
    }
    found.into_iter().collect()
}

/// C++ has each header of C under two names.
fn spellings(header: &str) -> Vec<String> {
    let stem = header.strip_suffix(".h").or_else(|| header.strip_prefix('c'));
    let both = stem.map(|stem| vec![format!("{stem}.h"), format!("c{stem}")]);
    both.filter(|it| is_standard_header(&it[0])).unwrap_or_else(|| vec![header.to_owned()])
}

/// Follows the name of these `parts` a word at a time, with the local names of what is read so far.
fn qualified_uses(parts: &[&str], source: &Source<'_>) -> Vec<usize> {
    let (tokens, all) = (source.tokens, 0..source.tokens.len());
    let is_member = |at: usize| at > 0 && [".", ">", ":"].contains(&tokens[at - 1]);
    let mut found = Vec::from_iter(all.clone().filter(|&at| tokens[at..].starts_with(parts)));
    let words = Vec::from_iter((0..parts.len()).filter(|&at| is_word(parts[at])));
    // C++ looks in `std` for a function that is given one of its iterators, with no `using` at all.
    if let ["std", ":", ":", name] = parts
        && tokens.iter().any(|it| ["algorithm", "numeric", "bits/stdc++.h"].contains(it))
        && !declares(tokens, name, ":")
    {
        let takes_iterator =
            |at: usize| matches!(tokens[at + 1..], ["(", _, ".", "begin", "(", ..]);
        found.extend(
            all.clone().filter(|&at| tokens[at] == *name && !is_member(at) && takes_iterator(at)),
        );
    }
    let mut locals = HashSet::new();
    for pair in words.windows(2) {
        let (scope, rest, next) = (parts[pair[0]], &parts[pair[0] + 1..], parts[pair[1]]);
        let mut places = Vec::from_iter(all.clone().filter(|&at| tokens[at] == scope));
        found.extend(places.iter().filter(|&&at| {
            tokens[..at].ends_with(&["require", "("])
                && tokens[at + 1..].strip_prefix(&[")"]).is_some_and(|it| it.starts_with(rest))
        }));
        locals.extend(places.iter().filter_map(|&at| alias(source, at)));
        let is_local = |&at: &usize| locals.contains(tokens[at]) && !tokens[..at].ends_with(&["."]);
        for at in all.clone().filter(is_local) {
            found.extend(tokens[at + 1..].starts_with(rest).then_some(at));
            places.push(at);
        }
        locals.clear();
        let is_last = pair[1] + 1 == parts.len();
        for item in places.into_iter().flat_map(|at| imported(source, at)) {
            match tokens[item..] {
                [name, "as" | ":", local, ..] if name == next => locals.insert(local),
                [name, ..] if [next, "*", "namespace"].contains(&name) => locals.insert(next),
                _ => continue,
            };
            found.extend((is_last && tokens[item] == next).then_some(item));
        }
        if is_last && locals.contains(next) && !declares(tokens, next, rest[0]) {
            found.extend(source.uses(next).into_iter().filter(|&at| !is_member(at)));
        }
    }
    found
}

/// The tokens on either side of the module at `at`, without a call that only loads it.
fn around<'a>(tokens: &'a [&'a str], at: usize) -> (&'a [&'a str], &'a [&'a str]) {
    match (&tokens[..at], &tokens[at + 1..]) {
        ([before @ .., "await", "import", "("], [")", after @ ..])
        | ([before @ .., "require", "("], [")", after @ ..])
        | (before, after) => (before, after),
    }
}

/// Where the tokens begin that follow the last `mark` of `before`.
fn after_last(mark: &str, before: &[&str]) -> Option<usize> {
    Some(before.len() - before.iter().rev().take(MAX_LIST).position(|it| *it == mark)?)
}

/// The other name that the module at `at` is given there.
fn alias<'a>(source: &Source<'a>, at: usize) -> Option<&'a str> {
    let local = match around(source.tokens, at) {
        (_, ["as", local, ..]) => local,
        (_, ["." | "(" | "[" | ":", ..]) => return None,
        ([.., local, "="], _) => local,
        _ if source.syntax != Syntax::JavaScript => return None,
        ([before @ .., "}", "from"], _) => before.get(after_last("import", before)?)?,
        ([.., local, "from"], _) => local,
        _ => return None,
    };
    is_word(local).then_some(*local)
}

/// Where each name stands that is taken out of the module at `at`. `*` and `namespace` take all.
fn imported(source: &Source<'_>, at: usize) -> Vec<usize> {
    let (before, after) = around(source.tokens, at);
    let first = match (source.syntax, before, after) {
        (_, [.., "using", "namespace"], _) => return vec![at - 1],
        (Syntax::Java, _, [".", "*", ";", ..]) => Some(at + 2),
        (Syntax::Rust, _, [":", ":", "*", ";", ..]) => Some(at + 3),
        (Syntax::Rust, _, [":", ":", "{", ..]) => Some(at + 4),
        (Syntax::Python, [.., "from" | "."], ["import", "(", ..]) => Some(at + 3),
        (Syntax::Python, [.., "from" | "."], ["import", ..]) => Some(at + 2),
        (Syntax::JavaScript, _, [".", ..]) => None,
        (Syntax::JavaScript, [list @ .., "}", "from" | "="], _) => after_last("{", list),
        _ => None,
    };
    let next = |&item: &usize| match source.tokens[item..] {
        [_, ",", _, ..] => Some(item + 2),
        [_, "as" | ":", _, ",", _, ..] => Some(item + 4),
        _ => None,
    };
    let first = first.filter(|it| *it < source.tokens.len());
    std::iter::successors(first, next).take(MAX_LIST).collect()
}

/// Whether the source has its own `name`. In C++, Java and Python alike, a type or a keyword stands
/// before a name that is declared. `separator` is the first mark that qualifies a name.
fn declares(tokens: &[&str], name: &str, separator: &str) -> bool {
    let may_declare = |word: &str| match separator {
        "." => ["def", "class", "void"].contains(&word),
        _ => is_word(word) && !["return", "else"].contains(&word),
    };
    tokens.windows(2).any(|pair| pair[1] == name && may_declare(pair[0]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Languages;

    fn count(id: &str, name: &str, text: &str) -> usize {
        uses_of(&[name.into()], Languages::builtin().get(id).unwrap(), text).len()
    }

    #[test]
    fn a_name_counts_in_code_alone() {
        for (id, uses, text) in [
            (
                "python",
                0,
                "sorted_list = resort # sort\n'sort' \"it's sort\" '''a'\nsort''' r'\\' sort'",
            ),
            ("python", 0, "f'sort {{sort}} {x:sort} \\N{sort}' f'{x:#x} sort' f\"{d['sort']}\""),
            ("python", 3, "f'{sort(a)} {x:{sort}}' rf'\\{sort}'"),
            ("python", 2, "x = 7 // sort\nf'{f\"{a[1:sort]}\"}'"),
            ("c", 0, "// a \\\nsort\n/* sort */ \"\\\" sort\" '\"' \"sort\"\n#include \"sort.h\""),
            ("cpp", 0, "R\"x(\" )\" sort\n)x\""),
            ("cpp", 2, "1'000; sort(a); 0xA'B'C; '\\''; sort(b);"),
            (
                "rust",
                0,
                "/* /* */ sort */ r#\"\" sort\"# \"a\nsort\" 'sort: loop {} b'\"'; \"sort\"",
            ),
            ("rust", 3, "fn f<'a>(v: &'a mut V) { v.sort(); '\\''; r\"\\\"; sort; r#sort }"),
            ("java", 1, "\"\"\"\n\" sort\n\"\"\"; sort(a);"),
            ("go", 1, "`\nsort\\`; sort.Ints(a)"),
            ("javascript", 0, "`sort\n\\${sort} ${`sort`} ${{}} sort`; x = /[/]sort/; /'/; 'sort'"),
            ("javascript", 3, "`${a.sort()} ${`${sort}`}`; x = a / sort / 2"),
        ] {
            assert_eq!(count(id, "sort", text), uses, "{text}");
        }
    }

    #[test]
    fn a_name_may_be_qualified_or_a_headers() {
        for (id, name, uses, text) in [
            ("java", "Arrays.sort", 1, "java.util.Arrays\n.sort(a); list.sort(); sort(a);"),
            ("java", "Arrays.sort", 1, "import static java.util.Arrays.*; { sort(a); }"),
            ("cpp", "std::sort", 1, "std :: sort(a); sort(b); my::sort(c);"),
            ("cpp", "std::sort", 1, "using namespace std; { sort(a); list.sort(); }"),
            ("cpp", "std::sort", 0, "using namespace std; void sort(); { sort(); }"),
            (
                "cpp",
                "std::sort",
                1,
                "#include <algorithm>\n{ sort(v.begin()); my::sort(v.begin()); }",
            ),
            ("cpp", "std::sort", 0, "#include \"own.h\"\n{ sort(v.begin(), v.end()); }"),
            ("c", "sum", 0, "void f() { int a[] = {1, 1}, sum = 0; sum += a[0]; }"),
            ("python", "math.sqrt", 2, "from math import pi, sqrt\nsqrt(2)"),
            ("python", "math.sqrt", 0, "from math import pi\nsqrt = 2"),
            ("c", "string.h", 1, "# include <string.h>\n#include <mystring.h>"),
            ("cpp", "<map>", 1, "#include <map>\nint map;"),
            ("c", "string", 0, "#include <string.h>"),
        ] {
            assert_eq!(count(id, name, text), uses, "{text}");
        }
    }

    #[test]
    fn a_name_is_followed_through_its_imports() {
        for (id, name, uses, text) in [
            ("cpp", "string.h", 1, "#include <cstring>\n#include <string>"),
            ("cpp", "cmath", 1, "#include <math.h>"),
            ("c", "clist", 0, "#include \"list.h\""),
            ("python", "math.sqrt", 0, "from math import *\nsqrt = 2\nprint(sqrt)"),
            ("python", "math.sqrt", 1, "import sys, math as m\nm.sqrt(1) + m.pi + a.m.sqrt(1)"),
            ("python", "math.sqrt", 1, "import math\nm = math\nm.sqrt(1)"),
            ("python", "math.sqrt", 0, "import math, cmath as m\nx = math.pi\nm.sqrt(x.sqrt)"),
            ("python", "math.sqrt", 0, "import numpy as np\nfrom math import pi\nnp.sqrt(pi)"),
            ("python", "math.sqrt", 1, "from math import sqrt as s\ndef sqrt(x): return s(x)"),
            ("python", "math.sqrt", 0, "from math import pi as sqrt\nfrom own import sqrt"),
            ("python", "os.path.join", 1, "from os import sep, path as p\np.join(a)"),
            ("python", "os.path.join", 1, "from os import path\npath.join(a)"),
            ("python", "os.path.join", 1, "import os.path as p\np.join(a); ''.join(a)"),
            ("python", "os.path.join", 1, "from os.path import (sep,\n join as j,)"),
            ("javascript", "Math.max", 1, "const M = Math; M.max(1); const {min} = M"),
            ("javascript", "Math.max", 1, "const {min, max: top} = Math; top(1)"),
            ("javascript", "util.format", 1, "const u = require('node:util'); u.format(1)"),
            ("javascript", "util.format", 1, "require(\"util\").format(1)"),
            ("javascript", "util.format", 1, "const {format: f} = require('util')"),
            ("javascript", "util.format", 1, "import * as u from 'util'; u.format(1)"),
            ("javascript", "util.format", 1, "import u, {types} from 'util'; u.format(1)"),
            ("javascript", "util.format", 1, "import {format as f} from 'util'"),
            ("javascript", "util.format", 0, "import u from './util'; u.format('util')"),
            ("javascript", "lodash", 1, "const _ = require('lodash')"),
            ("cpp", "std::sort", 1, "namespace s = std; s::sort(a);"),
            ("rust", "cmp::max", 2, "use std::cmp as c; use std::cmp::{min, max as m}; c::max(1)"),
        ] {
            assert_eq!(count(id, name, text), uses, "{text}");
        }
    }

    #[test]
    fn a_variable_of_the_name_is_no_use_of_it() {
        let mut wrong = Vec::new();
        for (id, uses, text) in [
            ("python", 0, "sum=0\nfor x in a: sum += x\nsum = sum + 1\nprint(f'{sum}')"),
            ("python", 0, "n, sum = 0, 0\nprint(sum)"),
            ("python", 0, "(sum, n) = f()\nprint(sum)"),
            ("python", 0, "sum: int = 0; print(sum)"),
            ("python", 0, "for i, sum in a:\n  print(sum)"),
            ("python", 0, "def f(a,\n  sum: int = 0):\n  return sum\nf(1, sum=2)"),
            ("python", 0, "def f():\n  if a:\n    sum = 0\n  s = f'''\n{sum}\n'''\n  g(sum)"),
            ("python", 0, "def f():\n  global sum\n  sum += 1\nsum = 0"),
            ("python", 0, "reduce(lambda sum, x: sum + x, a)"),
            ("python", 0, "with f() as sum:\n  print(sum)"),
            ("python", 0, "def f(self): self.sum = 0\ndef g(self): return self.sum"),
            ("python", 1, "self.sum = 0\nf = sum"),
            ("python", 1, "sum = sum"),
            ("python", 1, "sum, f = 0, sum"),
            ("python", 1, "f = sum\nsum = 0"),
            ("python", 1, "sum = 0\nprint(sum(a), sum)"),
            ("python", 2, "sum = 0\nf = a.sum\na.sum()"),
            ("python", 1, "def f(sum=sum): pass"),
            ("python", 1, "def f(sum): return sum\nmap(sum, rows)"),
            ("python", 1, "def f():\n  sum = 0\ndef g():\n  return map(sum, rows)"),
            ("python", 1, "f(sum=1)\nmap(sum, rows)"),
            ("python", 1, "f(sum, key=1)"),
            ("python", 1, "f(lambda sum: 1, sum)"),
            ("python", 2, "sum == 1\nfor f in sum, g: x = 1"),
            ("python", 2, "from numpy import sum\nimport own as sum"),
            ("python", 1, "def sum(a): pass"),
            ("c", 0, "int f(int *sum) { return *sum; } int g() { int i = 0, sum; sum = i; }"),
            ("c", 0, "struct s { long sum; }; int f(struct s *p) { return p->sum; }"),
            ("cpp", 0, "void f() { vector<int> sum = {}; } void g() { for (int sum : a) h(sum); }"),
            ("cpp", 1, "void f(int sum) { g(sum); } auto h = sum;"),
            ("cpp", 4, "int f() { g(a, sum); x = a * sum; y = a > sum; return sum; }"),
            ("cpp", 2, "int sum = 0; auto f = std::sum; int x = sum<int>(a);"),
            ("java", 0, "class A { int[] sum; A(int sum) { this.sum = sum; } }"),
            ("java", 2, "{ int sum = 0; a.reduce(Integer::sum); a.sum(); }"),
            ("javascript", 0, "let i = 0, sum = 0\nsum += 1; log({sum: sum})"),
            ("javascript", 0, "a.reduce((sum, x) => sum + x)"),
            ("javascript", 0, "function f(sum) { return sum } a.map(sum => sum + 1)"),
            ("javascript", 0, "const [n, sum] = a; log(sum)"),
            ("javascript", 3, "const {sum} = lib, {sum: s} = lib; if (sum) { f() }"),
            ("javascript", 1, "const sum = lib.sum"),
            ("rust", 0, "fn f(sum: i32) -> i32 { sum } fn g() { let mut sum = 0; sum += 1; }"),
            ("rust", 0, "fn f() { let (n, sum) = g(); h(sum); }"),
            ("rust", 0, "fn f() { a.fold(0, |sum, x| sum + x) }"),
            ("rust", 1, "fn f() { let sum: i32 = a.iter().sum::<i32>(); }"),
            ("go", 0, "func f(sum int) int { return sum }\nfunc g() { n, sum := 0, 0\nsum++ }"),
            ("go", 1, "func f() { var sum int\nsum = lib.sum }"),
        ] {
            wrong.extend((count(id, "sum", text) != uses).then_some(text));
        }
        for (id, name, text) in [
            ("python", "else", "if a: b\nelse: x = 1"),
            ("c", "long", "x = (unsigned long) y;"),
            ("c", "break", "{ if (a) b(); else break; }"),
            ("cpp", "std", "using namespace std;"),
            ("cpp", "string", "void f(const string, int);"),
            ("java", "Stack", "x = new Stack[2];"),
        ] {
            wrong.extend((count(id, name, text) != 1).then_some(text));
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    proptest::proptest! {
        #[test]
        fn any_code_is_read_to_its_end(text in r"((a|b|def|lambda|for|from|import|as|require|''|[\n(){}\[\]=,:.;|>]) ){0,30}") {
            static ALL: std::sync::LazyLock<Languages> = std::sync::LazyLock::new(Languages::builtin);
            for language in ALL.iter() {
                let uses = uses_of(&["a".into(), "b.a".into()], language, &text);
                proptest::prop_assert!(uses.iter().all(|(at, _)| *at < text.len()));
            }
        }

        #[test]
        fn any_text_is_read_to_its_end(text in "[fRr#'\"`{}$/*\\\\(:é1 \n]{0,40}") {
            static ALL: std::sync::LazyLock<Languages> = std::sync::LazyLock::new(Languages::builtin);
            for language in ALL.iter() {
                proptest::prop_assert!(uses_of(&["sort".into()], language, &text).is_empty());
            }
        }
    }
}
