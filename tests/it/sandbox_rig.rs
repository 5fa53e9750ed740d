//! Runs the probe (tests/data/sandbox) under `judge`, at a chosen level and as a chosen user.

use std::fmt;
use std::fs::{self, File, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde_json::Value;

use crate::support::{Course, Output, have, repository, skip};

/// When the tests run as root, this uid plays the ordinary user. It owns nothing else.
const ORDINARY: u32 = 54_321;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Setting {
    pub level: &'static str,
    pub root: bool,
    /// A value of `JUDGE_SANDBOX_PRETEND`.
    pub pretend: &'static str,
}

pub const UNCONFINED: Setting = Setting { level: "none", root: false, pretend: "" };

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Both confining levels for each user that we can be, and Landlock as the oldest kernels have it.
pub fn confined() -> Vec<Setting> {
    let users = [false, true].into_iter().filter(|&root| !root || is_root());
    let both = |root| ["namespaces", "landlock"].map(|level| Setting { level, root, pretend: "" });
    let old = Setting { level: "landlock", root: false, pretend: "landlock-1" };
    users.flat_map(both).chain([old]).filter(Setting::is_available).collect()
}

/// Each level once, for the user who runs the tests.
pub fn levels() -> Vec<Setting> {
    let all = ["namespaces", "landlock", "none"].map(|level| Setting {
        level,
        root: is_root(),
        pretend: "",
    });
    all.into_iter().filter(Setting::is_available).collect()
}

impl Setting {
    pub fn is_available(&self) -> bool {
        if !have("cc") {
            return false;
        }
        let output = Output::of(Rig::new(*self, "").case("nothing", "done").judge().arg("probe"));
        let refused = output.stderr.contains("sandbox is not available here");
        !refused || skip(&format!("{self}: {}", output.stderr.trim()))
    }

    /// `program` as this user. It is opened first, as that user may have no way to it.
    pub fn command(&self, program: &Path) -> Command {
        if self.root || !is_root() {
            return Command::new(program);
        }
        let file = Box::leak(Box::new(File::open(program).unwrap()));
        let mut command = Command::new(format!("/proc/self/fd/{}", file.as_raw_fd()));
        command.uid(ORDINARY).gid(ORDINARY);
        command
    }

    /// Gives a tree to this user.
    pub fn own(&self, tree: &Path) {
        if is_root() && !self.root {
            for entry in walkdir::WalkDir::new(tree) {
                lchown(entry.unwrap().path(), Some(ORDINARY), Some(ORDINARY)).unwrap();
            }
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let user = if self.root { "root" } else { "an ordinary user" };
        write!(f, "{} as {user} {}", self.level, self.pretend)
    }
}

/// A course of one problem, `p`, whose cases are orders for the probe.
pub struct Rig {
    pub setting: Setting,
    pub course: Course,
    /// Of mode 700, with the cache and the temporary folder in it.
    pub home: Course,
    cases: Vec<(String, &'static str)>,
}

impl Rig {
    pub fn new(setting: Setting, limits: &str) -> Self {
        let (course, home) = (Course::empty(), Course::empty());
        course.write("problems/p/problem.toml", format!("[limits]\n{limits}"));
        fs::copy(probe(), course.path("probe")).unwrap();
        fs::create_dir(home.path("tmp")).unwrap();
        set_mode(course.root(), 0o755);
        set_mode(home.root(), 0o700);
        Self { setting, course, home, cases: Vec::new() }
    }

    /// Adds a case that is to be accepted with this output.
    pub fn case(&mut self, order: impl fmt::Display, output: &str) -> &mut Self {
        self.add(order.to_string(), output, "AC")
    }

    pub fn failing(&mut self, order: impl fmt::Display, verdict: &'static str) -> &mut Self {
        self.add(order.to_string(), "done", verdict)
    }

    fn add(&mut self, order: String, output: &str, verdict: &'static str) -> &mut Self {
        let name = (self.cases.len() + 1).to_string();
        self.course.case("p", &name, format!("{order}\n"), format!("{output}\n"));
        self.cases.push((order.lines().next().unwrap().to_owned(), verdict));
        self
    }

    /// `judge`, with no arguments yet.
    pub fn command(&self) -> Command {
        self.setting.own(self.course.root());
        self.setting.own(self.home.root());
        let mut command = self.setting.command(Path::new(env!("CARGO_BIN_EXE_judge")));
        command
            .current_dir(self.course.root())
            .env_clear()
            .env("PATH", "/usr/local/bin:/usr/bin:/bin");
        command.env("HOME", self.home.root()).env("TMPDIR", self.home.path("tmp"));
        command.env("JUDGE_SANDBOX_PRETEND", self.setting.pretend);
        command
    }

    /// `judge run` on one helper, which lacks only the program.
    pub fn judge(&self) -> Command {
        let mut command = self.command();
        command.args([
            "run",
            "--format=json",
            "--no-cache",
            "-j1",
            "--sandbox",
            self.setting.level,
            "p",
        ]);
        command
    }

    /// Runs the probe, checks every verdict, and returns the cases' results.
    #[track_caller]
    pub fn check(&self) -> Vec<Value> {
        self.verify(&Output::of(self.judge().arg("probe")))
    }

    #[track_caller]
    pub fn verify(&self, output: &Output) -> Vec<Value> {
        let result = output.result();
        let cases = result["cases"].as_array().unwrap().clone();
        assert_eq!(cases.len(), self.cases.len(), "{}: {result:#}", self.setting);
        let wrong = cases
            .iter()
            .zip(&self.cases)
            .filter(|(case, (_, verdict))| case["verdict"] != *verdict);
        let tell = |(case, (order, verdict)): (&Value, &(String, _))| {
            let (summary, stderr) = (&case["summary"], &case["detail"]["stderr"]["lines"]);
            format!("`{order}` is {}, not {verdict}: {summary} {stderr}", case["verdict"])
        };
        let wrong: Vec<_> = wrong.map(tell).collect();
        assert!(wrong.is_empty(), "{}:\n{}\n{}", self.setting, wrong.join("\n"), result["message"]);
        cases
    }
}

/// Built once for each version of its source.
pub fn probe() -> &'static Path {
    static PROBE: OnceLock<PathBuf> = OnceLock::new();
    PROBE.get_or_init(|| {
        let sources = repository().join("tests/data/sandbox");
        let text =
            ["probe.c", "usage.h", "escape.h"].map(|name| fs::read(sources.join(name)).unwrap());
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let probe = folder.join(format!("probe-{:.16}", blake3::hash(&text.concat()).to_hex()));
        if !probe.exists() {
            let draft = probe.with_extension(std::process::id().to_string());
            let mut cc = Command::new("cc");
            Output::of(cc.args(["-O1", "-pthread", "-o"]).arg(&draft).arg(sources.join("probe.c")))
                .exits(0);
            fs::rename(draft, &probe).unwrap();
        }
        probe
    })
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}
