//! The quirks of Kotlin, whose stack traces are Java's.

use super::pattern::latest_release;
use super::quirks::{Failure, Quirks};

pub fn kotlin() -> Quirks {
    Quirks {
        id: "kotlin",
        flush_call: Some("the writer's `flush()`"),
        parse_imports: Some(|_, _| Vec::new()),
        newer_feature: Some(newer_feature),
        ..Quirks::default()
    }
}

/// What the compiler says, with the line that it quotes, of what each later release has. Debian and
/// Ubuntu have 1.3.
const CURED_BY: [((u32, u32), &str); 5] = [
    (
        (1, 4),
        r"reference: (ArrayDeque|(sum|min|max)Of\w*|(min|max|random|reduce)\w*OrNull|remove(First|Last)\w*|running\w+|scan|flatMapIndexed|countOneBits)\b|fun interface|expecting an (element|argument)",
    ),
    (
        (1, 5),
        r"reference: ((lower|upper)case\w*|code|digitTo\w+|floorDiv|firstNotNullOf\w*|replaceFirstChar|appendLine)\b|value class|sealed interface",
    ),
    ((1, 6), r"reference: (readln(OrNull)?|build(List|Map|Set))\b"),
    (
        (1, 7),
        r"nullable receiver.*\n.*\.(min|max)(By)?\b|inferred type is \w+\? .*\n.*\.(min|max)(By)?\b",
    ),
    ((1, 9), r"\.\.<|reference: entries\b|data object"),
];

/// The release that may cure a compile error, and the installed one, unless the course has chosen one.
fn newer_feature(failure: &Failure<'_>) -> Option<[String; 2]> {
    let message = failure.message?;
    let mut numbers = failure.version.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse);
    let installed: (u32, u32) = (numbers.next()?, numbers.next()?);
    let wanted = latest_release(&CURED_BY, message)?;
    let is_chosen = failure.flags.iter().any(|flag| flag.starts_with("-language-version"));
    (wanted > installed && !is_chosen)
        .then(|| [wanted, installed].map(|(major, minor)| format!("{major}.{minor}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_later_release_has_asks_for_it() {
        let wanted = |release: &str, name: &str| {
            let version = &format!("info: kotlinc-jvm {release} (JRE 17.0.15)");
            let message = &format!("a.kt:2:9: error: unresolved reference: {name}\n");
            newer_feature(&Failure { version, flags: &[], sources: &[], message: Some(message) })
        };
        assert_eq!(wanted("1.3.31", "readln"), Some(["1.6".into(), "1.3".into()]));
        assert_eq!([wanted("2.0.20", "readln"), wanted("1.3.31", "readLn")], [None, None]);
    }
}
