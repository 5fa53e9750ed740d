//! The quirks of C#, and Mono's stack traces.

use super::pattern::{latest_release, matches};
use super::quirks::{Failure, Quirks};
use super::scan::tokens;
use super::trace::{Location, PathStyle, Trace};

pub fn csharp() -> Quirks {
    Quirks {
        id: "csharp",
        flush_call: Some("the writer's `Flush()`"),
        parse_imports: Some(|_, _| Vec::new()),
        newer_feature: Some(newer_feature),
        ..Quirks::default()
    }
}

/// Mono's compiler ends at this version of the language, and students have Microsoft's.
const MONO: u32 = 7;
const FIRST_WITHOUT_MAIN: u32 = 9;
/// This came with .NET 6, which also made `using System` needless.
const FIRST_WITH_TODAYS_LIBRARY: u32 = 10;
/// What each later version accepts, as patterns for a source's tokens with spaces between them.
const SYNTAX: [(u32, &str); 5] = [
    (
        8,
        r"switch \{|using (var|[\w.]+) \w+ =|\? \? =|\[ \^|\. \.|(string|\]|>|[A-Z]\w*) \? \w+ [=;,){(]|[\w)\]] ! [.;,)\[]",
    ),
    (9, r"\brecord (class |struct )?\w+|\bnew \(|\bis (not |[<>{])|\binit ;|\bcase [<>]"),
    (10, r"namespace [\w. ]+ ;|global using"),
    (11, r"\brequired \w+|> > > ?="),
    (12, r"(=|return) \[|(class|struct) \w+ \("),
];
/// What the compiler says of the parts of .NET's library that Mono lacks, and of syntax that it only knows of.
const LACKS: &str = r"name `(PriorityQueue|Console|Math|List|Dictionary|HashSet|Queue|Stack|Enumerable|StreamReader|StreamWriter|BitOperations|Int128|Index|Range|Span)'|definition for `(Order|OrderDescending|M(in|ax)By|Chunk|DistinctBy|TrimEntries|Log2|Shared|Select|Where|Sum|ToList|ToArray|OrderBy)'|CS1644";

/// A compile error may be Mono's. A project of today also needs no `Main`, and no `using System`.
fn newer_feature(failure: &Failure<'_>) -> Option<[String; 2]> {
    let message = failure.message.filter(|_| failure.version.contains("Mono"))?;
    let code = Vec::from_iter(failure.sources.iter().map(|it| tokens(it).join(" "))).join(" ");
    let is_top_level = !code.contains("Main (") && code.contains("Console .");
    let by_syntax = latest_release(&SYNTAX, &code).max(is_top_level.then_some(FIRST_WITHOUT_MAIN));
    let wanted = by_syntax.max(matches(LACKS, message).then_some(FIRST_WITH_TODAYS_LIBRARY))?;
    let is_chosen = failure.flags.iter().any(|flag| flag.contains("langversion"));
    (!is_chosen).then(|| [wanted, MONO].map(|it| it.to_string()))
}

pub fn trace(stderr: &str) -> Option<Trace> {
    let (_, report) = stderr.split_once("Unhandled Exception:\n")?;
    let frames = report.lines().filter(|line| line.starts_with("  at "));
    // The library's methods have a digest in place of a file.
    let places = frames.filter_map(|line| Some(line.rsplit_once("] in ")?.1));
    let locations = places.filter(|it| !it.starts_with('<')).filter_map(Location::parse);
    let trace = Trace::new(report.lines().next()?, locations);
    let is_stack_overflow = trace.message.contains("StackOverflow");
    Some(Trace { is_stack_overflow, paths: PathStyle::InBuildFolder, ..trace })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_later_version_accepts_asks_for_it() {
        let in_main = |code: &str| format!("class A {{ static void Main() {{ {code} }} }}");
        for (source, message, expected) in [
            (in_main("int x = a ? b : c; if (x != 1) y = \"new()\""), "error CS1002", None),
            (in_main("var t = new[] { 1.5 }; int? n = null; return !ok;"), "error CS0127", None),
            (in_main("string? s = f();"), "error CS0453", Some("8")),
            (in_main("List<int> a = new();"), "error CS1525", Some("9")),
            ("Console.WriteLine(1);".into(), "error CS1525", Some("9")),
            (in_main("Console.Write(1);"), "CS0103: The name `Console' does not", Some("10")),
            (in_main("Consol.Write(1);"), "CS0103: The name `Consol' does not", None),
        ] {
            let (version, sources) = ("Mono C# compiler version 6.8", &[source]);
            let failure = Failure { version, flags: &[], sources, message: Some(message) };
            assert_eq!(
                newer_feature(&failure).map(|[it, _]| it).as_deref(),
                expected,
                "{sources:?}"
            );
        }
    }
}
