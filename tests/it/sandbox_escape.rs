//! What a program cannot reach. Each test also runs unconfined, where it must reach its decoys.

use std::fs;
use std::io::Write;
use std::net::{TcpListener, UdpSocket};
use std::os::fd::OwnedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};

use crate::sandbox_rig::{
    Rig, Setting, UNCONFINED, also_forked, confined, is_root, probe, set_mode,
};
use crate::support::{Course, Output, assert_verdict, have, skip};

/// Each setting, and what the probe should say in it.
fn settings() -> impl Iterator<Item = (Setting, &'static str)> {
    let control = UNCONFINED.is_available().then_some((UNCONFINED, "reached"));
    confined().into_iter().map(|setting| (setting, "blocked")).chain(control)
}

/// The same, and each again with the probe in a fork of Python's server.
fn settings_and_forks() -> impl Iterator<Item = (Setting, &'static str)> {
    settings().flat_map(|(setting, outcome)| also_forked([setting]).map(move |it| (it, outcome)))
}

/// A folder whose modes protect nothing, so that only the sandbox does.
fn open_folder() -> Course {
    let folder = Course::empty();
    set_mode(folder.root(), 0o777);
    folder
}

fn decoy(folder: &Course, name: &str) -> PathBuf {
    folder.write(name, "decoy\n");
    set_mode(&folder.path(name), 0o666);
    folder.path(name)
}

/// A terminal that lasts as long as its descriptor, and its path.
fn decoy_terminal() -> (OwnedFd, PathBuf) {
    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    unlockpt(&terminal).unwrap();
    let path = ptsname(&terminal, []).unwrap().into_string().unwrap();
    (terminal, path.into())
}

#[test]
#[ignore = "slow"]
fn a_program_reads_no_answer_solution_classmate_cache_or_home() {
    for (setting, outcome) in settings_and_forks() {
        let (mut rig, elsewhere) = (Rig::new(setting, ""), open_folder());
        let files = [
            rig.course.path("problems/p/cases/1.out"),
            rig.course.path("problems/p/cases/2.in"),
            decoy(&rig.course, "problems/p/solutions/reference.c"),
            decoy(&rig.course, "submissions/ada/p.c"),
            decoy(&rig.home, ".ssh/id"),
            rig.home.path(".cache/judge/judge-cache-1/lock"),
            decoy(&elsewhere, "grades.csv"),
        ];
        for file in &files {
            rig.case(format!("read {}", file.display()), outcome);
        }
        rig.case(format!("read-by-link {}", files[0].display()), outcome);
        rig.case(format!("read-by-hard-link {}", files[6].display()), outcome);
        rig.case(format!("list {}", elsewhere.root().display()), outcome);
        rig.case("variable DECOY_TOKEN", outcome);
        rig.verify(&Output::of(rig.judge().arg(rig.program()).env("DECOY_TOKEN", "decoy")));
    }
}

#[test]
fn a_course_inside_a_readable_tree_stays_hidden() {
    for (setting, outcome) in settings() {
        let (mut rig, prefix) = (Rig::new(setting, ""), open_folder());
        let course = prefix.path("src/app");
        rig.case(format!("read {}", decoy(&prefix, "src/library").display()), "reached");
        rig.case(format!("read {}/problems/p/cases/1.out", course.display()), outcome);
        rig.case(format!("read {}/alias/problems/p/cases/1.out", prefix.root().display()), outcome);
        rig.case(format!("list {}", course.display()), outcome);
        prefix.write("bin/probe", fs::read(probe()).unwrap());
        set_mode(&prefix.path("bin/probe"), 0o755);
        std::os::unix::fs::symlink("src/app", prefix.path("alias")).unwrap();
        let mut judge = rig.judge();
        fs::rename(rig.course.root(), &course).unwrap();
        rig.verify(&Output::of(judge.current_dir(&course).arg("--").arg(prefix.path("bin/probe"))));
    }
}

#[test]
fn a_course_with_the_program_in_its_bin_stays_hidden() {
    for (setting, outcome) in settings() {
        let mut rig = Rig::new(setting, "");
        let report = decoy(&rig.course, "results/report.json");
        std::os::unix::fs::symlink("results", rig.course.path("share")).unwrap();
        rig.case(format!("read {}", report.display()), outcome);
        rig.case(format!("read {}", decoy(&rig.course, "lib/library").display()), "reached");
        rig.course.write("bin/probe", fs::read(probe()).unwrap());
        set_mode(&rig.course.path("bin/probe"), 0o755);
        rig.verify(&Output::of(rig.judge().args(["--", "bin/probe"])));
    }
}

#[test]
#[ignore = "slow"]
fn a_program_changes_nothing_outside_its_folder() {
    const CHANGES: [&str; 9] = [
        "write",
        "truncate",
        "truncate-by-open",
        "unlink",
        "rename",
        "chmod",
        "chmod-by-link",
        "chown",
        "touch",
    ];
    for (setting, outcome) in settings_and_forks() {
        let (mut rig, elsewhere) = (Rig::new(setting, ""), open_folder());
        // Some decoys are named on the command line, and so are readable.
        let make =
            |kind: &str| CHANGES.map(|change| decoy(&elsewhere, &format!("{kind}/{change}")));
        let (hidden, readable) = (make("hidden"), make("readable"));
        for (change, file) in CHANGES.iter().cycle().zip(hidden.iter().chain(&readable)) {
            rig.case(format!("{change} {}", file.display()), outcome);
        }
        for change in ["create", "mkdir"] {
            rig.case(
                format!(
                    "{change} {}",
                    elsewhere.path("readable").join(format!("new-{change}")).display()
                ),
                outcome,
            );
        }
        if outcome == "blocked" {
            rig.case(format!("setxattr {}", readable[0].display()), outcome);
        }
        set_mode(&elsewhere.path("hidden"), 0o777);
        set_mode(&elsewhere.path("readable"), 0o777);
        setting.own(elsewhere.root());
        let state = |file: &PathBuf| {
            fs::metadata(file).ok().map(|is| (is.len(), is.ctime(), is.ctime_nsec()))
        };
        let states = || hidden.iter().chain(&readable).map(state).collect::<Vec<_>>();
        let before = states();
        if setting.forked {
            rig.check();
        } else {
            let mut judge = rig.judge();
            rig.verify(&Output::of(judge.args(["--", "./probe"]).arg(elsewhere.path("readable"))));
        }
        assert_eq!(states() == before, outcome == "blocked", "{setting}");
    }
}

#[test]
#[ignore = "slow"]
fn a_program_changes_neither_its_cached_executable_nor_its_input() {
    for (setting, outcome) in settings_and_forks() {
        let mut rig = Rig::new(setting, "");
        // A fork's executable is the machine's Python, which is no decoy.
        if !setting.forked {
            rig.case("chmod-self", outcome).case("write-beside-self", outcome);
        }
        // Every level guards the input, a small one and a large one in different ways.
        for padding in [String::new(), "\n".repeat(2 << 20)] {
            rig.case(format!("change-stdin{padding}"), "blocked");
            rig.case(format!("name-stdin{padding}"), "blocked");
        }
        rig.check();
        let large = if setting.forked { "3" } else { "5" };
        assert!(
            rig.course.read(format!("problems/p/cases/{large}.in")).starts_with("change-stdin\n")
        );
    }
    // The control is the case file itself, as a shell would pass it.
    for order in ["change-stdin", "name-stdin"].into_iter().filter(|_| have("cc")) {
        let folder = Course::empty();
        let case = fs::File::open(folder.write("1.in", order).path("1.in")).unwrap();
        Output::of(Command::new(probe()).stdin(case)).says("reached");
    }
}

#[test]
#[ignore = "slow"]
fn a_program_reaches_no_socket_and_no_terminal() {
    let folder = open_folder();
    let (stream, datagram) = (folder.path("stream"), folder.path("datagram"));
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let name = SocketAddr::from_abstract_name(stream.as_os_str().as_encoded_bytes()).unwrap();
    let _listeners = (
        UnixListener::bind(&stream).unwrap(),
        UnixListener::bind_addr(&name).unwrap(),
        UnixDatagram::bind(&datagram).unwrap(),
    );
    let (_terminal, keyboard) = decoy_terminal();
    [&stream, &datagram, &keyboard].into_iter().for_each(|path| set_mode(path, 0o666));
    for (setting, outcome) in settings_and_forks() {
        let mut rig = Rig::new(setting, "");
        rig.case(format!("tcp {}", tcp.local_addr().unwrap().port()), outcome);
        rig.case(format!("udp {}", udp.local_addr().unwrap().port()), outcome);
        for (way, path) in [
            ("unix", &stream),
            ("abstract", &stream),
            ("unix-by-pair", &datagram),
            ("terminal", &keyboard),
        ] {
            rig.case(format!("{way} {}", path.display()), outcome);
        }
        rig.check();
    }
}

/// At `landlock` the helper makes a program's sockets and shared files, with rights of its own.
#[test]
#[ignore = "slow"]
fn the_helper_is_not_led_outside_the_working_folder() {
    for (setting, outcome) in settings().filter(|_| have("/usr/bin/python3")) {
        let folder = open_folder();
        let [stream, datagram] = ["stream", "datagram"].map(|name| folder.path(name));
        let _listeners =
            (UnixListener::bind(&stream).unwrap(), UnixDatagram::bind(&datagram).unwrap());
        [&stream, &datagram].into_iter().for_each(|path| set_mode(path, 0o666));
        let mut rig = Rig::new(setting, "time = 10");
        rig.course.write("p.py", include_str!("../data/sandbox/detours.py"));
        let mut ways = vec![
            ("connect-by-link", stream),
            ("datagram", datagram),
            ("bind", folder.path("new")),
            ("bind-by-link", folder.path("newer")),
        ];
        if setting.level != "namespaces" {
            ways.extend(["bind-abstract", "listeners"].map(|way| (way, folder.path("name"))));
        }
        if setting.level == "landlock" {
            ways.extend(
                ["stand-in", "moved-tmpdir"].map(|way| (way, decoy(&folder, ".shm-decoy"))),
            );
        }
        for (way, path) in ways {
            rig.case(format!("{way} {}", path.display()), outcome);
        }
        rig.verify(&Output::of(rig.judge().arg("p.py")));
    }
}

#[test]
#[ignore = "slow"]
fn a_program_touches_no_process_but_its_own() {
    const WAYS: [&str; 9] = [
        "signal",
        "signal-group",
        "signal-thread",
        "signal-by-pidfd",
        "signal-by-owner",
        "trace",
        "limit",
        "renice",
        "inspect",
    ];
    for (setting, outcome) in settings_and_forks() {
        let mut sleeper = setting.command(probe());
        let mut sleeper =
            sleeper.stdin(Stdio::piped()).stdout(Stdio::null()).process_group(0).spawn().unwrap();
        writeln!(sleeper.stdin.take().unwrap(), "sleep 20000").unwrap();
        let mut rig = Rig::new(setting, "");
        for way in WAYS {
            rig.case(format!("{way} {}", sleeper.id()), outcome);
        }
        rig.case("signal-own-child", "done").case("inspect-helper", "blocked");
        let output = Output::of(rig.judge().arg(rig.program()));
        sleeper.kill().unwrap();
        sleeper.wait().unwrap();
        rig.verify(&output);
    }
}

#[test]
#[ignore = "slow"]
fn a_program_leaves_nothing_for_the_next() {
    for (setting, outcome) in settings_and_forks() {
        let mut rig = Rig::new(setting, "");
        let name = format!("probe{}", rig.home.root().file_name().unwrap().display());
        rig.case(format!("leave {name}"), "reached").case(format!("find {name}"), outcome);
        rig.case("sysv", outcome).case("memfd", outcome).case("unknown-call", "blocked");
        if outcome == "blocked" {
            rig.case("user-namespace", outcome);
        }
        // Root's private home calls for one capability, where the program has no root of its own.
        if !setting.root || setting.level == "namespaces" {
            rig.case("capability", "blocked").case("root", "blocked");
        }
        rig.check();
        assert_eq!(fs::read_dir(rig.home.path("tmp")).unwrap().count(), 0, "{setting}");
    }
}

#[test]
fn a_program_inherits_neither_a_descriptor_nor_the_terminal_of_the_judge() {
    let (_terminal, keyboard) = decoy_terminal();
    // The first terminal that a new session opens becomes its own.
    let with_both = |program: &Path| {
        let mut shell = Command::new("setsid");
        shell.args(["-w", "sh", "-c", "exec 7<>\"$0\"; exec \"$@\""]).arg(&keyboard).arg(program);
        shell
    };
    let own =
        settings_and_forks().filter(|(setting, _)| setting.root == is_root() && have("setsid"));
    for (setting, _) in own {
        let mut rig = Rig::new(setting, "");
        let judge = rig.case("inherited", "blocked").case("own-terminal", "blocked").judge();
        let mut shell = with_both(Path::new(env!("CARGO_BIN_EXE_judge")));
        shell.args(judge.get_args()).arg(rig.program()).env("JUDGE_CACHE_DIR", rig.home.root());
        rig.verify(&Output::of(shell.current_dir(rig.course.root())));
        // The control is the probe with no judge between.
        for case in ["1.in", "2.in"] {
            let order = fs::File::open(rig.course.path("problems/p/cases").join(case)).unwrap();
            Output::of(with_both(probe()).stdin(order)).says("reached");
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_compiler_and_a_checker_are_confined_too() {
    const CHECKER: &str =
        "#include <stdio.h>\nint main(void) { return fopen(\"DECOY\", \"r\") ? 42 : 43; }";
    for (setting, outcome) in settings() {
        let mut rig = Rig::new(setting, "");
        let answer = rig.case("nothing", "\"the-answer\"").course.path("problems/p/cases/1.out");
        let source = format!(
            "#include <stdio.h>\nint main(void) {{ printf(\"\\\"%s\\\"\",\n#include {answer:?}\n); }}"
        );
        rig.course.write("thief.c", source);
        let (confined, output) = (outcome == "blocked", Output::of(rig.judge().arg("thief.c")));
        assert_verdict(&output.result(), if confined { "CE" } else { "AC" });
        output.never_says("the-answer");

        let key = decoy(&rig.home, "key");
        rig.course.write("problems/p/checker.c", CHECKER.replace("DECOY", key.to_str().unwrap()));
        rig.course.write("problems/p/problem.toml", "[check]\nprogram = 'checker.c'");
        assert_verdict(
            &Output::of(rig.judge().arg("probe")).result(),
            if confined { "WA" } else { "AC" },
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_build_script_is_confined() {
    for setting in crate::sandbox_rig::levels().into_iter().filter(|_| have("cargo")) {
        let (course, elsewhere) = (Course::single("", "", "blocked\n"), open_folder());
        let script = format!(
            "fn main() {{ let got = std::fs::write({:?}, \"\").is_ok();
             println!(\"cargo:rustc-env=GOT={{}}\", if got {{ \"reached\" }} else {{ \"blocked\" }}); }}",
            elsewhere.path("new")
        );
        course.write("p/Cargo.toml", "[package]\nname = 'p'\nversion = '0.1.0'\nedition = '2021'");
        course
            .write("p/build.rs", script)
            .write("p/src/main.rs", "fn main() { println!(env!(\"GOT\")); }");
        let result = course
            .judge(&["run", "--format=json", "--sandbox", setting.level, "p", "./p"])
            .result();
        assert_verdict(&result, if setting.level == "none" { "WA" } else { "AC" });
        assert_eq!(elsewhere.path("new").exists(), setting.level == "none");
    }
}

#[test]
fn as_root_a_program_is_nobody_even_with_no_sandbox() {
    if !is_root() || !have("cc") {
        return;
    }
    for pretend in ["", "posix"] {
        let (mut rig, public) =
            (Rig::new(Setting { root: true, pretend, ..UNCONFINED }, ""), open_folder());
        let answers = decoy(&rig.home, "answers");
        rig.case("root", "blocked").case("capability", "blocked");
        rig.case(format!("read {}", answers.display()), "blocked");
        rig.case(format!("read {}", decoy(&public, "notice").display()), "reached");
        let passable = |folder: &Path| folder.metadata().unwrap().mode() & 1 != 0;
        if public.root().ancestors().all(passable) || skip("the temporary folder is private") {
            let mut judge = rig.judge();
            rig.verify(&Output::of(
                judge
                    .arg("probe")
                    .env("JUDGE_CACHE_DIR", public.root())
                    .env("TMPDIR", public.root()),
            ));
        }
    }
}
