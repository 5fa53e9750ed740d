//! One program in each language, under the disguises that a script can make.

use std::fs;

use regex::{Captures, Regex};

use crate::similar::{pairs, similarity};
use crate::support::{Course, repository};

struct Language {
    ending: &'static str,
    comment: &'static str,
    /// Statements without effect. `N` stands for a new number each time.
    dead: &'static [&'static str],
    unused_function: &'static str,
    /// What comes before the functions in their own file, and after them.
    module: [&'static str; 2],
    /// What the main file says to use them, and what it puts before their names.
    import: [&'static str; 2],
}

const CPP: &[&str] = &[
    "std::vector<int> vN(9); vN.push_back(N);",
    "int vN{3}; std::pair<int, int> pN = {1, vN};",
    "[[maybe_unused]] int vN = 3; static_cast<void>(vN);",
    "auto fN = [](int a) { return a + N; };",
];
const JAVA: &[&str] = &[
    "long uN = 3; uN += 2; uN++;",
    "if (false) { g(N); }",
    "int[] vN = {1, 2}; vN[0] = N;",
    "Map<String, Integer> mN = new HashMap<>();",
    "try { int vN = Math.abs(N); } catch (Exception eN) {}",
];
const C: Language = Language {
    ending: "c",
    comment: "//",
    dead: &[
        "int padN = N; (void)(padN + 1);",
        "double uN, wN[9]; uN = 1.5 * N; char sN[] = \"x\";",
        "if (0 && g()) puts(\"x\"); 3 + 4; ;",
        "int vN = 5; while (vN > 0) vN--; if (vN > 3) vN <<= 1; else vN = 0;",
        "for (int iN = 0; iN < 3; iN++); do {} while (0);",
        "\n#if 0\nputs(\"x\");\n#endif",
    ],
    unused_function: "int spare(int a, int b) { while (b) { a ^= b << 2; b--; } return a % 9; }",
    module: ["", ""],
    import: ["int widest(int *, int);\nint digits(int);\n", ""],
};
const LANGUAGES: [Language; 7] = [
    C,
    Language { ending: "cpp", dead: CPP, ..C },
    Language {
        ending: "java",
        dead: JAVA,
        module: ["class tools {\n", "\n}"],
        import: ["", "tools."],
        ..C
    },
    Language {
        ending: "py",
        comment: "#",
        dead: &[
            "padN = N",
            "uN = [N, 2]; vN = uN * 2",
            "aN, bN = 1, 2; del aN",
            "if not True: print(N)",
            "'note'; 3 + 4; assert 3 > 0",
            "vN = []; vN.append(N)",
            "for vN in []: pass",
            "def fN(): return N",
        ],
        unused_function: "def spare(a, b):\n    while b:\n        a ^= b << 2\n    return a % 9",
        import: ["import tools\n", "tools."],
        ..C
    },
    Language {
        ending: "js",
        dead: &[
            "let padN = N",
            "var uN = 'a'; uN += N;",
            "if (1 === 2) { g(N); }",
            "const oN = { a: N }",
            "const fN = (a, b) => { return a + b; }",
        ],
        unused_function: "function spare(a, b) { while (b) { a ^= b << 2; b--; } return a % 9; }",
        module: ["", "\nmodule.exports = { widest, digits };"],
        import: ["const tools = require('./tools');\n", "tools."],
        ..C
    },
    Language {
        ending: "go",
        dead: &[
            "padN := N; _ = padN",
            "var uN int; uN++; _ = uN",
            "if false { g(N) }",
            "aN, bN := 1, 2; vN := []int{aN, bN}; var sN []int",
        ],
        unused_function: "func spare(a, b int) int { for b > 0 { a ^= b << 2; b-- }; return a % 9 }",
        module: ["package main\n", ""],
        import: ["", ""],
        ..C
    },
    Language {
        ending: "rs",
        dead: &[
            "let _padN = N;",
            "let mut wN: i64 = 1; wN *= N; let _ = wN;",
            "if false { g(); }",
            "let (aN, bN) = (1, 2); drop(aN);",
        ],
        unused_function: "fn spare(a: u8, b: u8) -> u8 { if b > 0 { a ^ b << 2 } else { a % 9 } }",
        import: ["mod tools;\n", "tools::"],
        ..C
    },
];

fn renamed(text: &str) -> String {
    let names = Regex::new(r"\b(widest|heights|count|best|left|right|digits|value|length)\b");
    names.unwrap().replace_all(text, |it: &Captures| it[0].chars().rev().collect::<String>()).into()
}

impl Language {
    fn laid_out(&self, text: &str) -> String {
        let text = text.replace("    ", "\t").replace(", ", " ,\n\t\t\t").replace(" + ", "+");
        text.replace('\n', &format!(" {} it's {{ \"my\" own (work\r\n\r\n", self.comment))
    }

    fn padded(&self, text: &str) -> String {
        let pad = |(number, line): (usize, &str)| {
            let indent = &line[..line.len() - line.trim_start().len()];
            let dead = self.dead[number % self.dead.len()].replace('N', &number.to_string());
            if indent.is_empty() { line.into() } else { format!("{indent}{dead}\n{line}") }
        };
        Vec::from_iter(text.lines().enumerate().map(pad)).join("\n")
    }

    fn write(&self, course: &Course, student: &str, text: &str) {
        let end = if self.ending == "java" { "\n}\n" } else { "\n" };
        course.write(format!("submissions/{student}/sum.{}", self.ending), format!("{text}{end}"));
    }
}

pub fn original(ending: &str) -> String {
    fs::read_to_string(repository().join(format!("tests/data/similar/{ending}.txt"))).unwrap()
}

#[test]
#[ignore = "slow"]
fn no_disguise_hides_a_copy_in_any_language() {
    let calls = Regex::new(r"\b(widest|digits)\(").unwrap();
    for language in LANGUAGES {
        let text = original(language.ending);
        let [top, first, second, main] = text.split("\n\n").collect::<Vec<_>>()[..] else {
            panic!()
        };
        let reordered = [top, language.unused_function, second, first, main].join("\n\n");
        let [import, prefix] = language.import;
        let split = format!("{top}\n{import}{}", calls.replace_all(main, format!("{prefix}$0")));
        let module = language.module.join(&format!("{second}\n\n{first}"));
        let disguises = [
            ("renamed", renamed(&text), 1.0),
            ("laid out", language.laid_out(&text), 1.0),
            ("padded", language.padded(&text), 1.0),
            ("reordered", reordered.clone(), 1.0),
            ("split", split, 0.9),
            ("all at once", renamed(&language.padded(&reordered)).replace("    ", "  "), 1.0),
        ];
        for (name, copy, least) in disguises {
            let course = Course::class();
            language.write(&course, "ada", &text);
            language.write(&course, "bo", &copy);
            if name == "split" {
                course.write(format!("submissions/bo/tools.{}", language.ending), &module);
            }
            let found = similarity(&pairs(&course, ""), "ada", "bo");
            assert!(found >= least, "{} {name}: {found}\n{copy}", language.ending);
        }
    }
}

#[test]
fn a_courses_own_language_is_compared_too() {
    let course = Course::class();
    let text = "best=0\nwhile read left right; do\n  count=$((left * 3 + right % 7))\n  \
        if [ $count -gt $best ]; then best=$count; fi\n  echo \"$best\" | cut -c 1-4\ndone\n";
    let other = "for word in $(cat); do\n  case $word in *5) printf 'a';; -*) exit 3;; esac\n  \
        seq 1 \"$word\" | sort -rn | head -n 2 > kept.txt && wc -l < kept.txt\ndone\n";
    course.write("submissions/ada/sum.sh", text).write("submissions/cy/sum.sh", other);
    course.write("submissions/bo/sum.sh", format!("# Mine\n{}", renamed(text).replace("  ", "\t")));
    assert_eq!(pairs(&course, ""), [("ada".into(), "bo".into(), 1.0)]);
}

#[test]
fn a_wrapper_or_another_way_to_count_hides_nothing() {
    let (course, text) = (Course::class(), original("c"));
    let wrapped = text
        .replace("int best = 0;", "if (1 < 2) { int best = 0;")
        .replace("best;\n}", "best; }\n}");
    let counted = text
        .replace("left++", "++left")
        .replace("right++", "right = right + 1")
        .replace("length += 1", "length++");
    for (student, text) in [("ada", text), ("bo", wrapped), ("cy", counted)] {
        C.write(&course, student, &text);
    }
    let found = pairs(&course, "");
    assert_eq!(["bo", "cy"].map(|it| similarity(&found, "ada", it)), [1.0, 1.0]);
}

#[test]
fn functions_count_if_the_problem_calls_them_or_nothing_else_is_left() {
    let text = original("py");
    let functions = text.split("def main").next().unwrap();
    let python = &LANGUAGES[3];
    for cases in ["", "[[case]]\ncall = 'digits(widest([1], 1))'\nreturns = '1'\n"] {
        let course = Course::class();
        let mut copy = format!("{functions}def banner():\n    print('hi')\nbanner()");
        if !cases.is_empty() {
            course.write("problems/sum/cases/calls/cases.toml", cases);
            copy = format!("{functions}{}", python.unused_function);
        }
        python.write(&course, "ada", functions);
        python.write(&course, "bo", &copy);
        assert!(similarity(&pairs(&course, ""), "ada", "bo") > 0.95, "{cases}");
    }
}

#[test]
fn the_block_of_a_macro_is_no_unused_function() {
    let course = Course::class();
    let body =
        original("c").replace("for (int left = 0; left < count; left++) {", "REP(left, count) {");
    C.write(&course, "ada", &body);
    C.write(&course, "bo", &body.replace("heights[right + 1] >= heights[left]", "!(right & 8)"));
    assert!((0.5..0.97).contains(&similarity(&pairs(&course, ""), "ada", "bo")));
}

#[test]
fn neither_a_label_nor_an_unread_result_makes_code_unused() {
    let (java, text) = (&LANGUAGES[2], original("java"));
    let labelled = text.replacen("for (", "outer: for (", 1);
    let unread = text.replace("System.out.println(", "String unread = String.valueOf(");
    for copy in [labelled, unread] {
        let course = Course::class();
        java.write(&course, "ada", &text);
        java.write(&course, "bo", &copy);
        assert!(similarity(&pairs(&course, ""), "ada", "bo") > 0.7, "{copy}");
    }
}

#[test]
fn code_that_only_a_format_string_or_a_macro_uses_still_counts() {
    for (language, old, new) in [
        (
            3,
            "print(widest(heights, count), ",
            "best = widest(heights, count)\n    print(f'{best}', ",
        ),
        (
            6,
            r#"println!("{} {}", widest(&heights, count), "#,
            r#"let w = widest(&heights, count); println!("{w} {}", "#,
        ),
        (
            0,
            r#"printf("%d %d\n", widest(heights, count), "#,
            r#"REP(i, 1) widest(heights, count); printf("%d", "#,
        ),
    ] {
        let (course, language) = (Course::class(), &LANGUAGES[language]);
        let text = original(language.ending).replace(old, new);
        assert!(text.contains(new));
        language.write(&course, "ada", &text);
        language.write(&course, "bo", &text.replace("right - left + 1", "left * left ^ 77"));
        let found = similarity(&pairs(&course, ""), "ada", "bo");
        assert!((0.5..0.97).contains(&found), "{}: {found}", language.ending);
    }
}

#[test]
fn a_script_without_functions_loses_its_padding_and_its_template() {
    let (course, python) = (Course::class(), &LANGUAGES[3]);
    let script = "n = int(input())\nv = sorted(map(int, input().split()))[:n]\n\
        best = max(b - a for a, b in zip(v, v[1:]))\nprint(best * 2 + len(v) % 7, v[0])\n";
    let template = original("py").split("def main").next().unwrap().to_owned();
    let many = ["_"; 9000].join(",");
    python.write(&course, "ada", script);
    python.write(&course, "bo", &(template + &script.replace('\n', "\nz = 9\ny = z\n")));
    python.write(&course, "cy", &format!("{script}print(_)\n{many} = 1"));
    assert_eq!(similarity(&pairs(&course, ""), "ada", "bo"), 1.0);
}

#[test]
fn functions_that_are_called_by_name_count() {
    let (course, python) = (Course::class(), &LANGUAGES[3]);
    let driver = "for line in open(0).read().strip().split(';'):\n    name, *words = line.split()\n    \
        print(globals()[name](*[int(word) for word in words if word]), end='.')\n";
    let functions = original("py").split("def main").next().unwrap().to_owned();
    python.write(&course, "ada", &format!("{functions}{driver}"));
    python.write(&course, "bo", &format!("{}\n{driver}", python.unused_function));
    assert!(similarity(&pairs(&course, ""), "ada", "bo") < 0.7);
}
