//! A warm start: work that most builds in a language share, such as a precompiled header.

use std::collections::BTreeMap;
use std::path::PathBuf;

use regex_lite::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Warm {
    /// The command that does the shared work. Without one, the language has no warm start.
    pub make: Vec<String>,
    /// What `make` finds in its folder, by name.
    pub files: BTreeMap<String, String>,
    /// A pattern that every source of a program must match.
    pub only: Option<String>,
    /// Added to `{flags}`. `{dir}` is the read-only folder with what `make` left.
    pub flags: Vec<String>,
    /// A folder that `make` left, of which each build gets its own copy, for a compiler that
    /// writes to its cache.
    pub copy: Option<PathBuf>,
    /// How many builds it takes to repay `make`. With 0, no build goes without.
    pub repaid_by: usize,
}

impl Warm {
    /// Whether a program with these sources builds the same with this as without.
    pub fn suits<'a>(&self, mut sources: impl Iterator<Item = &'a [u8]>) -> bool {
        let Some(only) = &self.only else { return true };
        Regex::new(only)
            .is_ok_and(|only| sources.all(|source| only.is_match(&String::from_utf8_lossy(source))))
    }
}

#[cfg(test)]
mod tests {
    use crate::language::Languages;

    #[test]
    fn the_precompiled_header_suits_only_a_source_that_begins_with_it() {
        let languages = Languages::builtin();
        let suits = |before: &str| {
            let source = format!("{before}#include <bits/stdc++.h>\nint main() {{}}");
            languages.get("cpp").unwrap().warm.suits([source.as_bytes()].into_iter())
        };
        for before in ["", "\n  ", "// 迷宫 /\\_/\\ .\n//\n", "/** a * b **/ /*\n * c\n */\n"] {
            assert!(suits(before), "{before:?}");
        }
        for before in [
            "#define NDEBUG\n",
            "#pragma GCC optimize(\"O3\")\n",
            "#include <cstdio>\n",
            "#if 0\n",
            "/* a */\n#define NDEBUG /* b */\n",
            "/* a *\\\n/\n#define NDEBUG /* b */\n",
            "// a\r#define NDEBUG\n",
            "// the next line is a comment too \\ \n",
            "// ",
            "/* ",
        ] {
            assert!(!suits(before), "{before:?}");
        }
    }
}
