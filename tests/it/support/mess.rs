//! Programs of known worth, wrapped at random in the mess in which students hand them in.

use proptest::prelude::RngExt;
use proptest::test_runner::TestRng;

use super::class::zip;

pub type Files = Vec<(String, Vec<u8>)>;

/// A name and a text.
type File = (&'static str, &'static str);

/// What a program earns on [`super::Course::sum`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Worth {
    Right,
    /// It fails only the large numbers of the secret case.
    Half,
    Wrong,
    Broken,
}

impl Worth {
    pub fn score(self) -> f64 {
        match self {
            Self::Right => 100.0,
            Self::Half => 50.0,
            Self::Wrong | Self::Broken => 0.0,
        }
    }

    /// The sum of `a` and `b`, in a form that all the languages share.
    fn expression(self) -> &'static str {
        match self {
            Self::Right => "a + b",
            Self::Half => "(a + b) % 1000",
            Self::Wrong => "a + b + 1",
            Self::Broken => "a + * / b",
        }
    }
}

/// One language's sources. `ADD` stands for the sum, `USES` for what
/// brings in the helper, and `OPEN` for a statement that fails unless it can open the file `PATH`.
struct Language {
    extension: &'static str,
    comment: &'static str,
    main: &'static str,
    open: &'static str,
    /// The same for a file that it writes.
    create: &'static str,
    /// The ways to move the sum to other files: the text for `USES`, the call, and those files.
    helpers: &'static [(&'static str, &'static str, &'static [File])],
    /// What an IDE puts in a new project.
    stub: File,
}

const C_HELPER: &str = "long add(long a, long b) { return ADD; }";
const C_DECLARATION: &str = "long add(long a, long b);";
const C: Language = Language {
    extension: "c",
    comment: "//",
    main: "#include <stdio.h>\nUSES\nint main(void) {\n long a, b; OPEN
        while (scanf(\"%ld %ld\", &a, &b) == 2) printf(\"%ld\\n\", ADD);\n}",
    open: "if (!fopen(\"PATH\", \"r\")) return 1;",
    create: "if (!fopen(\"PATH\", \"w\")) return 1;",
    helpers: &[
        ("#include \"calc.h\"", "add(a, b)", &[("calc.h", C_DECLARATION), ("calc.c", C_HELPER)]),
        ("#include \"defs.h\"", "add(a, b)", &[("Defs.h", C_DECLARATION), ("funcs.c", C_HELPER)]),
        (C_DECLARATION, "add(a, b)", &[("arithmetic.c", C_HELPER)]),
    ],
    stub: ("main.c", "#include <stdio.h>\nint main(void) { puts(\"Hello, World!\"); }"),
};
const CPP: Language = Language {
    extension: "cpp",
    helpers: &[(C_DECLARATION, "add(a, b)", &[("Maths.cpp", C_HELPER)])],
    stub: ("main.cpp", C.stub.1),
    ..C
};
const PYTHON_HELPER: &str = "def add(a, b):\n    return ADD";
const PYTHON: Language = Language {
    extension: "py",
    comment: "#",
    main: "import sys\nUSES\nOPEN\nfor line in sys.stdin:\n    a, b = map(int, line.split())\n    print(ADD)",
    open: "open('PATH')",
    create: "open('PATH', 'w')",
    helpers: &[
        ("from calc import add", "add(a, b)", &[("calc.py", PYTHON_HELPER)]),
        ("from .calc import add", "add(a, b)", &[("calc.py", PYTHON_HELPER), ("__init__.py", "")]),
    ],
    stub: ("main.py", "if __name__ == '__main__':\n    print('Hi, PyCharm')"),
};
const JAVA: Language = Language {
    extension: "java",
    comment: "//",
    main: "class Program {\n public static void main(String[] x) throws Exception { OPEN
        java.util.Scanner in = new java.util.Scanner(System.in);
        while (in.hasNextLong()) { long a = in.nextLong(), b = in.nextLong(); System.out.println(ADD); } } }",
    open: "new java.io.FileReader(\"PATH\");",
    create: "new java.io.FileWriter(\"PATH\");",
    helpers: &[
        ("", "Calc.add(a, b)", &[("Calc.java", "class Calc { static long add(long a, long b) { return ADD; } }")]),
        ("", "Calc.add(a, b)", &[("Helpers.java", "class Calc { static long add(long a, long b) { return ADD; } }")]),
    ],
    stub: ("Main.java", "public class Main { public static void main(String[] x) { System.out.println(\"Hello\"); } }"),
};
const JAVASCRIPT: Language = Language {
    extension: "js",
    comment: "//",
    main: "const fs = require('fs'); USES OPEN
        for (const line of fs.readFileSync(0, 'utf8').trim().split('\\n')) {
            const [a, b] = line.split(' ').map(Number); console.log(ADD); }",
    open: "fs.readFileSync('PATH');",
    create: "fs.writeFileSync('PATH', '');",
    helpers: &[(
        "const add = require('./calc');",
        "add(a, b)",
        &[("calc.js", "module.exports = (a, b) => ADD;")],
    )],
    stub: ("index.js", "console.log('Happy developing');"),
};
/// The quick languages come up more often.
const LANGUAGES: [&Language; 12] =
    [&C, &C, &C, &C, &C, &PYTHON, &PYTHON, &PYTHON, &CPP, &CPP, &JAVA, &JAVASCRIPT];

const STEMS: [&str; 14] = [
    "sum",
    "sum",
    "sum",
    "sum",
    "Sum",
    "SUM",
    "sum (1)",
    "my_sum",
    "sum final v2",
    "main",
    "lab1",
    "作业",
    "Untitled1",
    "задача",
];
/// How a program names its data file, and a file that it writes in a folder that was dropped.
const PATHS: [&str; 4] =
    ["table.txt", r"C:\\Users\\me\\table.txt", "/home/me/hw/table.txt", "logs/run.log"];
/// The folder of the sources, and what else the project holds.
const PROJECTS: [(&str, &[&str]); 7] = [
    ("", &[]),
    ("", &["README.md", "report.pdf"]),
    ("homework 1/", &[".DS_Store", "__MACOSX/._a.c"]),
    ("untitled/", &["untitled/.idea/misc.xml", "untitled/cmake-build-debug/CMakeFiles/probe.c"]),
    ("Lab/src/", &["Lab/Lab.iml", "Lab/out/production/Main.class", "Lab/.gitignore"]),
    ("Project1/Project1/", &["Project1/Project1.sln", "Project1/x64/Debug/Project1.obj"]),
    ("code/", &["code/venv/lib/site.py", "code/.vscode/tasks.json", "docs/notes.txt"]),
];

pub fn pick<T: Copy>(random: &mut TestRng, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}

/// The files of a submission whose best program has this `worth`. Each source of it names its `owner`.
pub fn submission(random: &mut TestRng, worth: Worth, owner: &str) -> Files {
    let language = pick(random, &LANGUAGES);
    let (stem, (folder, clutter)) = (pick(random, &STEMS), pick(random, &PROJECTS));
    let mut files: Files = clutter.iter().map(|name| ((*name).into(), b"\0\x01".into())).collect();
    let mut add = |name: &str, text: &str| {
        let name = format!("{folder}{name}");
        if files.iter().all(|(other, _)| !other.eq_ignore_ascii_case(&name)) {
            files.push((name, text.into()));
        }
    };
    let source = |uses: &str, open: &str, sum: &str| {
        let text = language.main.replace("USES", uses).replace("OPEN", open).replace("ADD", sum);
        format!("{} by {owner}.\n{text}\n", language.comment)
    };
    // The owners take turns, so that a single class has a chance of each kind of path.
    let path = PATHS[owner.bytes().map(usize::from).sum::<usize>() % PATHS.len()];
    let open = match random.random_bool(0.15) {
        true if path.ends_with(".log") => language.create.replace("PATH", path),
        true => {
            add("table.txt", "1 2 3\n");
            language.open.replace("PATH", path)
        }
        false => String::new(),
    };
    let (uses, call, helpers) = match random.random_bool(0.35) {
        true => pick(random, language.helpers),
        false => ("", worth.expression(), &[][..]),
    };
    // A module is started above its package, where its author would not find the table either.
    let open = if uses.starts_with("from .") { "" } else { &open };
    add(&format!("{stem}.{}", language.extension), &source(uses, open, call));
    helpers.iter().for_each(|(name, text)| add(name, &text.replace("ADD", worth.expression())));
    if random.random_bool(0.15) {
        add(language.stub.0, language.stub.1);
    }
    if random.random_bool(0.3) {
        let copy =
            pick(random, &["old/sum", "sum_old", "sum - Copy", "backup/main", "attempt1", "sum"]);
        let earlier = pick(random, &[Worth::Wrong, Worth::Broken]).expression();
        add(&format!("{copy}.{}", language.extension), &source("", "", earlier));
    }
    if random.random_bool(0.15) {
        add(&format!("scratch.{}", language.extension), "ideas, and no code (");
    }
    files
}

/// `files` as they are, in an archive, or in an archive inside another. An LMS takes no folders.
pub fn pack(random: &mut TestRng, mut files: Files, may_have_folders: bool) -> Files {
    let needs_archive = !may_have_folders && files.iter().any(|(name, _)| name.contains('/'));
    let depth = pick(random, &[0, 0, 0, 1, 1, 2]).max(usize::from(needs_archive));
    for name in ["work.zip", "Archive.zip"].into_iter().take(depth) {
        files = vec![(name.into(), archive(&files))];
    }
    files
}

pub fn archive(files: &Files) -> Vec<u8> {
    zip(&files.iter().map(|(name, content)| (&**name, content)).collect::<Vec<_>>())
}
