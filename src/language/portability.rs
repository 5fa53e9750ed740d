//! C and C++ that works with another compiler or on another judge, and not with this one.

use regex::{Regex, regex};

use super::scan::{lists, tokens};
use super::slips::is_of_other_system;

/// Functions that Windows and DOS compilers add, each group with what standard C has for it.
const FOREIGN_FUNCTIONS: [(&str, &str); 7] = [
    ("getch _getch getche _getche kbhit _kbhit", "Use `getchar` to read, and remove any pause."),
    ("clrscr gotoxy textcolor Sleep", "Remove the call."),
    ("gets gets_s", "Use `fgets`."),
    ("itoa _itoa ltoa", "Use `snprintf`."),
    ("stricmp _stricmp strcmpi strnicmp", "Use `strcasecmp` or `strncasecmp`."),
    ("strrev _strrev strlwr _strlwr strupr _strupr", "Write the loop yourself."),
    ("__int64", "Use `long long`."),
];
/// The standard functions of which Microsoft has a version that ends in `_s`.
const WITH_SAFE_VERSION: &str = "scanf fscanf sscanf printf fprintf sprintf fopen freopen strcpy \
    strncpy strcat strncat strtok memcpy memmove";
/// A project of Visual Studio makes these headers, and nothing needs them.
const PRECOMPILED: [&str; 2] = ["stdafx.h", "pch.h"];

/// glibc reads this as a width of 64, for an `int`.
pub const WINDOWS_FORMAT: &str = "%I64";

/// An error, in the words of gcc, clang and their linkers.
fn error_pattern() -> &'static Regex {
    regex!(
        r"(?x)
        error:\ (?: (?<header>\S+):\ No\ such\ file | '(?<header2>[^']+)'\ file\ not\ found
          | (?<main>'(?:::)?main'\ must\ return\ 'int' | return\ type\ of\ 'main'\ is\ not)
          | (?: conflicting\ types\ for | redefinition\ of | reference\ to | static\ declaration\ of
              | conflicting\ declaration | ambiguating\ new\ declaration\ of )\ '(?<taken>[^']+)'
          | '(?<taken2>[^']+)'\ redeclared\ as\ different
          | (?: implicit\ declaration\ of\ function | use\ of\ undeclared\ identifier
              | call\ to\ undeclared\ function | unknown\ type\ name )\ '(?<absent>\w+)'
          | '(?<absent2>\w+)'\ (?: was\ not\ declared | does\ not\ name\ a\ type | undeclared ) )
        | undefined\ reference\ to\ .(?<absent3>\w+)"
    )
}

#[derive(Clone, Copy)]
pub enum Stream {
    Input,
    Output,
}

/// Whether `source` has a call of `freopen` on `stream`.
pub fn reopens(source: &str, stream: Stream) -> bool {
    let name = match stream {
        Stream::Input => "stdin",
        Stream::Output => "stdout",
    };
    let is_call = |words: &[&str]| words.contains(&"freopen") && words.contains(&name);
    source.contains("freopen") && tokens(source).split(|it| *it == ";").any(is_call)
}

/// Advice on the first error in a compiler's `message` that comes of a habit from elsewhere.
pub fn advice(message: &str, source: &str) -> Option<String> {
    let (message, words) = (message.replace(['‘', '’'], "'"), tokens(source));
    let is_type = |word: &str| word == "*" || lists("void char int long bool double string", word);
    let defines = |name: &str| words.windows(3).any(|it| is_type(it[0]) && it[1..] == [name, "("]);
    error_pattern().captures_iter(&message).find_map(|error| {
        let group = |names: &[&str]| names.iter().find_map(|it| Some(error.name(it)?.as_str()));
        if let Some(header) = group(&["header", "header2"]) {
            return of_header(header);
        } else if let Some(name) = group(&["absent", "absent2", "absent3"]) {
            return of_function(name).filter(|_| !defines(name));
        }
        let Some(declaration) = group(&["taken", "taken2"]) else {
            return of_main(&words).map(String::from);
        };
        let notes = message[error.get(0)?.end()..].split(" error: ").next()?;
        let before_parameters = declaration.split(['(', '[']).next()?.trim_end();
        let name = before_parameters.rsplit([' ', '*', '&']).next()?;
        let points_into_library = regex!(r"(?m)^/\S*/include/\S+: note: .*(previous|candidate)");
        points_into_library.is_match(notes).then(|| {
            format!(
                "The standard library here has something called `{name}` too. Give yours another \
                 name, such as `my_{name}`."
            )
        })
    })
}

/// Advice on a `main` that does not return `int`, given the `tokens` of its source.
fn of_main(tokens: &[&str]) -> Option<&'static str> {
    let has = |code: [&str; 2]| tokens.windows(2).any(|it| it == code);
    if has(["void", "main"]) {
        Some(
            "Only some compilers take `void main`. Write `int main()`, and end it with `return 0;`.",
        )
    } else {
        has(["define", "int"])
            .then_some("Your `#define int` changes `main` too. Write `signed main()`.")
    }
}

fn of_header(header: &str) -> Option<String> {
    if header.contains('\\') {
        let right = header.replace("\\\\", "/").replace('\\', "/");
        return Some(format!(
            "Only Windows takes a backslash in an `#include`. Write `{right}`, which works everywhere."
        ));
    }
    let lower = header.to_lowercase();
    let origin = match lower.as_str() {
        "iostream.h" | "fstream.h" | "iomanip.h" => {
            return Some(format!(
                "Only old compilers have `{header}`. Include `<{}>`, and put `using namespace \
                 std;` after it.",
                lower.trim_end_matches(".h")
            ));
        }
        name if PRECOMPILED.contains(&name) => "a project of Visual Studio",
        name if is_of_other_system(name) => "compilers for Windows and DOS",
        _ => return None,
    };
    Some(format!(
        "`{header}` belongs to {origin}, and is not here. Remove its `#include`, and any call \
         that needs it, such as a pause at the end."
    ))
}

fn of_function(name: &str) -> Option<String> {
    let standard = name.strip_suffix("_s").filter(|it| lists(WITH_SAFE_VERSION, it));
    let remedy = match standard {
        Some(standard) => format!("Use `{standard}`, whose arguments may differ."),
        None => FOREIGN_FUNCTIONS.iter().find(|(names, _)| lists(names, name))?.1.to_owned(),
    };
    Some(format!(
        "`{name}` is in some other compilers, but not in today's standard library. {remedy}"
    ))
}
