//! `judge export student --with-binary`. A small static program stands in for a release build: it
//! starts the judge under test.
#![cfg(target_os = "linux")]

use std::env::consts::ARCH;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::actions::GitHub;
use crate::support::rig::Rig;
use crate::support::{Course, Output, SUM_C, have};

const JUDGE: &str = env!("CARGO_BIN_EXE_judge");
const MARK: &str = concat!("<judge-harness ", env!("CARGO_PKG_VERSION"), ">");
const STUDENT: &str = "my-course/sample-student";

fn compile(source: &str, flags: &[&str]) -> Vec<u8> {
    let scratch = Course::empty();
    scratch.write("a.c", format!("const char mark[] = {MARK:?};\n{source}"));
    Output::of(Command::new("cc").arg("a.c").args(flags).current_dir(scratch.root())).exits(0);
    fs::read(scratch.path("a.out")).unwrap()
}

fn stand_in() -> &'static [u8] {
    static BUILT: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let main = format!("int main(int n, char **all) {{ return execv({JUDGE:?}, all); }}");
        compile(&format!("#include <unistd.h>\n{main}"), &["-static", "-s"])
    });
    &BUILT
}

/// The stand-in as if it were for the other one of the two processors.
fn foreign() -> Vec<u8> {
    let mut binary = stand_in().to_vec();
    binary[18] = if ARCH == "x86_64" { 0xB7 } else { 0x3E };
    binary
}

fn script(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{text}\n")).unwrap();
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

fn export(binary: &[u8], out: &Path, flags: &[&str]) -> Output {
    let course = Course::sum("");
    let mut judge = course.write("given", binary).command();
    judge.args(["export", "student", "--language=c", "--binary=given", "--out"]).arg(out);
    Output::of(judge.args(flags))
}

/// A student's machine, with the handout in `my work/`, and no Rust.
struct Laptop(Course);

impl Laptop {
    fn with(binary: &[u8]) -> Self {
        let laptop = Self(Course::empty());
        export(binary, &laptop.0.path("my work"), &[]).exits(0);
        let tools = "sh tr readlink dirname uname wc mkdir gzip chmod sha256sum mv rm mktemp tar";
        let mut link = Command::new("sh");
        link.args(["-ec", "mkdir bin; for it in $0; do ln -s $(command -v $it) bin; done", tools]);
        Output::of(link.current_dir(laptop.0.root())).exits(0);
        laptop
    }

    fn command(&self, line: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", line]).current_dir(self.0.path("my work")).env_clear();
        shell.env("PATH", self.0.path("bin")).env("HOME", self.0.path("home"));
        shell
    }

    fn types(&self, line: &str) -> Output {
        Output::of(&mut self.command(line))
    }

    fn packed(&self) -> PathBuf {
        self.0.path(format!("my work/.github/judge-{ARCH}.gz"))
    }

    /// This Cargo installs the judge under test, once it has seen the sources.
    fn install_rust(&self) {
        let install = format!("printf '#!/bin/sh\\nexec {JUDGE} \"$@\"' >\"$7/bin/judge\"");
        let check = "test -f \"$5/src/main.rs\" && mkdir -p \"$7/bin\"";
        script(
            &self.0.path("bin/cargo"),
            &format!("{check} && {install} && chmod +x \"$7\"/bin/*"),
        );
    }
}

#[test]
fn a_handout_runs_with_no_rust_however_it_was_copied() {
    let laptop = Laptop::with(stand_in());
    let readme = laptop.0.read("my work/README.md");
    assert!(readme.contains("\nsh judge run sum\n"), "{readme}");
    laptop.types("./judge list").exits(0).says("sum");
    // An upload from Windows costs the run bit, and may change the line ends.
    let launcher = laptop.0.read("my work/judge").replace('\n', "\r\n");
    fs::remove_file(laptop.0.path("my work/judge")).unwrap();
    laptop.0.write("my work/judge", launcher);
    fs::remove_dir_all(laptop.0.path("home")).unwrap();
    laptop.types("sh judge show sum").exits(0).says("1 2");
    // An editor starts it with no shell to fall back on.
    fs::set_permissions(laptop.0.path("my work/judge"), Permissions::from_mode(0o755)).unwrap();
    let mut direct = Command::new(laptop.0.path("my work/judge"));
    Output::of(direct.arg("--version").env("XDG_CACHE_HOME", laptop.0.path("cache"))).exits(0);
    symlink("../my work/judge", laptop.0.path("bin/linked")).unwrap();
    laptop.types("cd .. && sh bin/linked --print-binary").exits(0).says("home/.cache/judge-bin/");

    // With no home to write in, the clone keeps the binary.
    laptop.0.write("file", "");
    laptop.types("HOME=../file sh judge --print-binary").exits(0).says("work/.github/judge/bin/");
    laptop.types("unset HOME; sh judge list").exits(0);

    let kept = laptop.types("sh judge --print-binary").stdout;
    fs::write(kept.trim(), &stand_in()[..stand_in().len() - 1]).unwrap();
    laptop.types("sh judge list").exits(0);
    assert!(fs::read(kept.trim()).unwrap() == stand_in());
}

#[test]
fn the_launcher_is_in_the_command_to_run_again_and_is_nobodys_program() {
    let laptop = Laptop::with(stand_in());
    let judge = |line: &str| {
        let mut shell = laptop.command(line);
        shell.env("JUDGE_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        Output::of(shell.env("PATH", std::env::var("PATH").unwrap()))
    };
    judge("sh judge run").exits(1).says("sh judge run sum sum.c --case sample/1");
    let course = Course::sum("");
    fs::remove_file(laptop.0.path("my work/sum.c")).unwrap();
    assert_eq!(judge("sh judge run --format=json").result()["verdict"], "MISSING");
    fs::create_dir(course.path("submissions")).unwrap();
    fs::rename(laptop.0.path("my work"), course.path("submissions/ada")).unwrap();
    course.grade("");
    assert_eq!(course.report()["results"][0]["verdict"], "MISSING");
    course.write("submissions/ada/answer.c", SUM_C).grade("").exits(0);
    assert_eq!(course.report()["results"][0]["score"], 100);
}

#[test]
fn a_binary_that_fails_a_check_is_not_run_and_the_sources_are_built_once() {
    let laptop = Laptop::with(stand_in());
    let fails = |why: &str| {
        laptop.types("sh judge list").exits(2).says(why).says("rustup.rs").never_says("sum");
        assert_eq!(laptop.types("sh judge --print-binary").exits(1).stdout, "");
    };
    let whole = fs::read(laptop.packed()).unwrap();
    fs::write(laptop.packed(), &whole[..whole.len() / 2]).unwrap();
    fails("is damaged");
    // This is what a newer export leaves, if only some of its files are copied over an old one.
    laptop.types("echo other | gzip >.github/judge-$(uname -m).gz").exits(0);
    fails("is not the file that was handed out");
    fs::remove_file(laptop.packed()).unwrap();
    fails("is missing");
    // The launcher does not take itself for an installed judge.
    symlink("../my work/judge", laptop.0.path("bin/judge")).unwrap();
    fails("is missing");

    laptop.install_rust();
    laptop.types("sh judge list").exits(0).says("built from its sources").says("sum");
    laptop.types("sh judge list").exits(0).never_says("built from its sources");
}

#[test]
fn another_system_gets_the_sources_or_a_judge_that_is_installed() {
    let laptop = Laptop::with(&compile("int main(void) { __builtin_trap(); }", &["-static", "-s"]));
    laptop.types("sh judge list").exits(2).says("does not start on this system");
    fs::remove_file(laptop.0.path("bin/uname")).unwrap();
    let pretend = |system: &str, machine: &str| {
        let answer = format!("if [ $1 = -s ]; then echo {system}; else echo {machine}; fi");
        script(&laptop.0.path("bin/uname"), &answer);
        laptop.types("sh judge list")
    };
    pretend("MINGW64_NT-10.0", "x86_64").exits(2).says("WSL");
    pretend("Linux", "riscv64").exits(2).says("no binary for Linux on riscv64");
    script(&laptop.0.path("bin/judge"), "echo judge 0.0.1");
    pretend("Darwin", "arm64").exits(2).says("no binary for Darwin on arm64");
    script(&laptop.0.path("bin/judge"), &format!("exec {JUDGE} \"$@\""));
    pretend("Darwin", "arm64").exits(0).says("sum");
    laptop.install_rust();
    pretend("Darwin", "arm64").exits(0).never_says("built from its sources");
    fs::remove_file(laptop.0.path("bin/judge")).unwrap();
    pretend("Darwin", "arm64").exits(0).says("built from its sources");
}

#[test]
#[ignore = "slow"]
fn only_a_judge_that_any_linux_runs_is_taken() {
    let scratch = Course::empty();
    let out = scratch.path("out");
    let with_mark = |binary: &[u8]| [binary, MARK.as_bytes()].concat();
    scratch.write("lib.c", "void own(void) {}\n").write("new.map", "GLIBC_2.29 { own; };\n");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-nostdlib", "lib.c", "-olibc.so", "-Wl,-soname,libc.so.6"]);
    Output::of(cc.arg("-Wl,--version-script=new.map").current_dir(scratch.root())).exits(0);
    let library = scratch.path("libc.so");
    let dynamic = |calls: &str, flag: &str| {
        let source = format!("void own(void), exit(int);\nvoid _start(void) {{ {calls}; }}");
        compile(&source, &["-nostartfiles", library.to_str().unwrap(), "-l:libc.so.6", flag])
    };
    let unmarked = stand_in().iter().map(|&it| if it == b'<' { b'(' } else { it }).collect();
    for (binary, why) in [
        (with_mark(b"\xCF\xFA\xED\xFE"), "no whole program for Linux"),
        (with_mark(&stand_in()[..5000]), "no whole program for Linux"),
        (dynamic("own()", "-s"), "needs GLIBC_2.29"),
        (dynamic("", "-Wl,-I/opt/ld.so"), "needs /opt/ld.so"),
        (dynamic("", "-Wl,--no-as-needed,-lresolv"), "needs libresolv"),
        (unmarked, "is not judge"),
    ] {
        export(&binary, &out, &[]).exits(2).says(why);
        assert!(!out.exists());
    }
    export(stand_in(), &out, &["--binary=given"]).exits(2).says("second binary");
    // A wheel's binary is of this kind.
    let old = compile("void exit(int);\nvoid _start(void) { exit(0); }", &["-nostartfiles"]);
    export(&old, &out, &[]).exits(0);
    let other = export(&foreign(), &scratch.path("other"), &[]).exits(0);
    assert_eq!(other.stderr.contains("no binary for x86_64"), ARCH == "x86_64");
}

#[test]
#[ignore = "slow"]
fn a_judge_that_needs_a_recent_system_builds_a_static_one_once() {
    let rig = Rig::new(Course::sum(""), "");
    rig.course.write("static", stand_in()).write("foreign", foreign());
    let export = |out: &str| {
        let path =
            format!("{}:{}", rig.course.path("bin").display(), std::env::var("PATH").unwrap());
        let mut judge = rig.command();
        judge.args(["export", "student", "--with-binary", "--binary=foreign", "--out", out]);
        Output::of(judge.env("PATH", path).env("RUSTFLAGS", "-Ctarget-cpu=native"))
    };
    script(&rig.course.path("bin/cargo"), "exit 1");
    export("problems").exits(2).says("is not empty").never_says("Building");
    export("a.zip").exits(2).says("glibc-static");
    let cargo = format!(
        "test \"$CARGO_ENCODED_RUSTFLAGS $5\" = '-Ctarget-feature=+crt-static --target={ARCH}-unknown-linux-gnu' &&
        test -f judge/src/main.rs && mkdir \"$7/bin\" && cp {:?} \"$7/bin/judge\"",
        rig.course.path("static")
    );
    script(&rig.course.path("bin/cargo"), &cargo);
    export("a.zip").exits(0).says("Building").says("judge-aarch64.gz").says("judge-x86_64.gz");
    // The same bytes cost a repository nothing when it is updated.
    let first = fs::read(rig.course.path("a.zip")).unwrap();
    export("a.zip").exits(0).never_says("Building");
    assert!(first == fs::read(rig.course.path("a.zip")).unwrap());
}

#[test]
#[ignore = "slow"]
fn the_workflows_use_the_binary_and_build_only_if_it_fails() {
    if !have("git") {
        return;
    }
    let mut github = GitHub::new();
    let remote = github.remote(STUDENT);
    export(stand_in(), &remote, &[]).exits(0);
    fs::write(remote.join("sum.c"), SUM_C).unwrap();
    fs::set_permissions(remote.join("judge"), Permissions::from_mode(0o644)).unwrap();
    github.push(STUDENT);
    let mut windows =
        github.bash("git clone -q -c core.autocrlf=true \"$0\" . && cmp judge \"$0/judge\"");
    Output::of(windows.arg(&remote)).exits(0);
    if have("actionlint") && have("shellcheck") {
        let lint = "tar -xzf .github/judge.tar.gz -C .github && actionlint && shellcheck judge";
        Output::of(&mut github.bash(lint)).exits(0);
    }
    crate::action::gitlab_job(&github).exits(0).says("50/50");
    for builds in [0, 1] {
        github.run(STUDENT, &remote.join(".github/workflows/judge.yml"), &[], true);
        assert_eq!((&*github.outputs["score"], github.builds()), ("50", builds), "{}", github.log);
        fs::write(remote.join(format!(".github/judge-{ARCH}.gz")), builds.to_string()).unwrap();
        github.push(STUDENT);
    }
}
