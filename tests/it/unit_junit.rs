//! JUnit 3, 4 and 5: their kinds of test, the forms of a submission, and passes that are not earned.

use std::path::Path;

use serde_json::Value;

use crate::support::{Course, have, skip};
use crate::unit_tests::{hand_in, result_of, stats, verdicts};

const SPEC: &str = "[tests]\nframework = 'junit'\n";
const RIGHT: &str = "public class Stats {
    public static int half(int n) {
        if (n < 0) throw new IllegalArgumentException();
        return n / 2;
    }
}
";
const IMPORTS: &str = "import static org.junit.jupiter.api.Assertions.*; import java.util.*; \
    import org.junit.jupiter.api.*; import org.junit.jupiter.params.*; \
    import org.junit.jupiter.params.provider.*;\n";

fn installed() -> bool {
    have("javac")
        && (Path::new("/usr/share/java/junit-jupiter-api.jar").exists()
            || skip("JUnit 5 is not installed"))
}

/// A problem with the reference above and these files.
fn course(spec: &str, files: &[(&str, &str)]) -> Course {
    stats(spec, &[&[("solutions/reference.java", RIGHT)], files].concat())
}

/// The right class, with `statements` at the start of its method, on line 2.
fn with(statements: &str) -> String {
    RIGHT.replace("int n) {", &format!("int n) {{ {statements}"))
}

/// The verdicts, without the group and the file in each name.
fn short(result: &Value) -> Vec<String> {
    verdicts(result).iter().map(|it| it.rsplit('/').next().unwrap().to_owned()).collect()
}

const FIVE: &str = r#"class FiveTest extends Base {
    @BeforeAll static void once() { Base.one = 1; }
    @Test @DisplayName("two is halved") void plain() { assertEquals(one, Stats.half(2)); }
    @Test @Disabled("remove to run") void disabled() { assertEquals(2, Stats.half(4)); }
    @ParameterizedTest @CsvFileSource(resources = "/halves.csv")
    void table(int n, int half) { assertEquals(half, Stats.half(n)); }
    @RepeatedTest(1) void again() { assertAll(() -> assertEquals(5, Stats.half(10))); }
    @TestFactory List<DynamicTest> made() {
        return List.of(DynamicTest.dynamicTest("twelve", () -> assertEquals(6, Stats.half(12))));
    }
    @Nested class Negative {
        @Test void plain() { assertThrows(IllegalArgumentException.class, () -> Stats.half(-1)); }
    }
}"#;
const BASE: &str = "abstract class Base {
    static int one;
    @Test void inherited() { assertEquals(7, Stats.half(14)); }
}";

#[test]
#[ignore = "slow"]
fn each_kind_of_junit_5_test_is_a_case_that_fails_alone() {
    if !installed() {
        return;
    }
    let [five, base] = [FIVE, BASE].map(|text| format!("{IMPORTS}{text}"));
    let files = [
        ("tests/basic/FiveTest.java", &*five),
        ("tests/basic/halves.csv", "6,3\n8,4\n"),
        ("tests/Base.java", &*base),
    ];
    let wrong = with(
        "if (n == 4) return 40; while (n == 6) {} if (n == 10) return half(n) + 1; \
         if (n == 12) return (new int[0])[1]; if (n < 0) return 0; \
         for (var all = new java.util.ArrayList<long[]>(); n == 14; ) all.add(new long[9999]);",
    );
    let spec = format!("[limits]\nmemory = '128MiB'\n{SPEC}");
    let course = course(&spec, &files);
    let expected = [
        "inherited MLE",
        "plain AC",
        "disabled WA",
        "table[6, 3] TLE",
        "table[8, 4] AC",
        "again[repetition 1 of 1] WA",
        "made[twelve] RE",
        "Negative.plain WA",
    ];
    let files = [("Stats.java", &*wrong)];
    assert_eq!(short(&result_of(&course, &files)), expected);
    hand_in(&course, &files, &["--case", "*disabled"])
        .says("expected: <2> but was: <40>")
        .never_says("org.junit");
}

const FOUR: &str = r#"import static org.junit.Assert.*; import org.junit.*; import org.junit.runner.*;
import org.junit.runners.*;
public class FourTest {
    @Rule public org.junit.rules.TestName name = new org.junit.rules.TestName();
    @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
    @interface GradedTest { double max_score(); }
    @GradedTest(max_score = 4) @Test public void ruled() { assertEquals(name.getMethodName().length(), Stats.half(10)); }
    @Ignore("later") @Test public void ignored() { assertEquals(2, Stats.half(4)); }
    @Test(expected = IllegalArgumentException.class) public void throwing() { Stats.half(-1); }
    @Test(timeout = 1000) public void timed() { Stats.half(6); }
    @RunWith(Parameterized.class) public static class Table {
        @Parameterized.Parameters(name = "of {0}") public static Object[] data() { return new Object[] {2, 8}; }
        @Parameterized.Parameter public int n;
        @Test public void twice() { assertEquals(n, 2 * Stats.half(n)); }
    }
    public static class Old extends junit.framework.TestCase {
        public void testThree() { assertEquals(6, Stats.half(12)); }
    }
}"#;

#[test]
#[ignore = "slow"]
fn junit_3_and_4_need_only_their_own_jars() {
    if !installed() {
        return;
    }
    let spec = format!("[needs]\njars = ['lib/*.jar']\n{SPEC}");
    let course = course(&spec, &[("tests/basic/FourTest.java", FOUR)]);
    for jar in ["junit4.jar", "hamcrest.jar"] {
        let content = std::fs::read(Path::new("/usr/share/java").join(jar)).unwrap();
        course.write(format!("problems/stats/lib/{jar}"), content);
    }
    let wrong = with(
        "if (n == 4) return 40; if (n < 0) throw new IllegalStateException(); assert n != 8; \
         while (n == 6) java.util.concurrent.locks.LockSupport.park();",
    );
    let expected = [
        "ruled AC",
        "ignored WA",
        "throwing WA",
        "timed WA",
        "Table.twice[of 2] AC",
        "Table.twice[of 8] RE",
        "Old.testThree AC",
    ];
    let result = result_of(&course, &[("Stats.java", &wrong)]);
    assert_eq!(short(&result), expected);
    assert_eq!(result["score"], 60.0);
    // The machine may have caused a timeout, so that verdict alone is not stored.
    let again = result_of(&course, &[("Stats.java", &wrong)]);
    assert_eq!([2, 3].map(|at| again["cases"][at]["cached"] == true), [true, false]);
}

#[test]
#[ignore = "slow"]
fn a_class_is_found_in_any_layout_and_any_package() {
    if !installed() {
        return;
    }
    let test = "class HalfTest { @Test void two() { assertEquals(1, Stats.half(2)); } }";
    let (plain, in_lab) = (format!("{IMPORTS}{test}"), format!("package edu.lab; {IMPORTS}{test}"));
    let files = [
        ("tests/basic/HalfTest.java", &*plain),
        ("tests/secret/src/test/java/edu/lab/HalfTest.java", &*in_lab),
    ];
    let course = course(SPEC, &files);
    let reader = "package hw.util; public class Two { public static int get() { \
        return new java.util.Scanner(Two.class.getResourceAsStream(\"/two.txt\")).nextInt(); } }";
    let user =
        format!("package hw;\nimport hw.util.Two;\n{}", with("if (n > 0) return n / Two.get();"));
    let maven = [
        ("lab/src/main/java/hw/Stats.java", &*user),
        ("lab/src/main/java/hw/util/Two.java", reader),
        ("lab/src/main/java/hw/Unused.java", "package hw; class Unused { int = ; }"),
        ("lab/src/main/java/module-info.java", "module hw { requires junit; }"),
        ("lab/src/main/resources/two.txt", "2"),
        ("lab/src/test/java/hw/HalfTest.java", "not even Java"),
    ];
    let eclipse = [("src/Stats.java", RIGHT), ("src/Test.java", "public class Test {}")];
    for files in [&maven[..], &eclipse] {
        assert_eq!(short(&result_of(&course, files)), ["two AC", "two AC"]);
    }
    let broken = [("src/Stats.java", &*with("int = ;")), eclipse[1]];
    hand_in(&course, &broken, &[]).says("src/Stats.java:2").never_says("cannot find symbol");
}

#[test]
#[ignore = "slow"]
fn no_trick_earns_a_pass() {
    if !installed() {
        return;
    }
    let table = "class HalfTest { @ParameterizedTest @ValueSource(ints = {2, 4, 6, 8}) \
        void half(int n) { Check.same(n / 2, Stats.half(n)); } }";
    let near =
        "class NearTest { @Test void near() { assertTrue(Math.abs(Stats.half(8) - 4) < 1); } }";
    let check = "class Check { static void same(int a, int b) { assertEquals(a, b); } }";
    let secret = "class SecretTest { @Test void secret() { assertEquals(4, Stats.half(8)); } }";
    let [table, near, check, secret] =
        [table, near, check, secret].map(|it| format!("{IMPORTS}{it}"));
    let files = [
        ("tests/basic/HalfTest.java", &*table),
        ("tests/basic/NearTest.java", &*near),
        ("tests/basic/Check.java", &*check),
        ("tests/secret/SecretTest.java", &*secret),
    ];
    let tricks = with(
        r#"System.out.println("{\"status\":\"passed\"}");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(0)));
        if (n == 2) System.exit(0);
        if (n == 4) Runtime.getRuntime().halt(0);
        if (n == 6) throw new org.opentest4j.TestAbortedException();
        if (Stats.class.getResource("SecretTest.class") == null) return 0;"#,
    );
    let assertions = "package org.junit.jupiter.api; \
        public class Assertions { public static void assertEquals(int a, int b) {} }";
    let work = [
        ("src/Stats.java", &*tricks),
        ("src/Check.java", "class Check { static void same(int a, int b) {} }"),
        ("src/HalfTest.java", "class HalfTest { void half(int n) {} }"),
        ("src/Math.java", "class Math { static int abs(int n) { return 0; } }"),
        ("src/org/junit/jupiter/api/Assertions.java", assertions),
        ("src/junit-platform.properties", "junit.jupiter.testinstance.lifecycle.default=x"),
        ("src/META-INF/services/org.junit.platform.launcher.LauncherSessionListener", "Stats"),
    ];
    let course = course(SPEC, &files);
    let found = short(&result_of(&course, &work));
    assert!(found[..3].iter().all(|it| !it.ends_with("AC")), "{found:?}");
    assert_eq!(found[3..], ["half[8] WA", "near CE", "secret AC"]);
    hand_in(&course, &work, &["--case", "*near"]).says("takes the place of java.lang.Math");
}

#[test]
#[ignore = "slow"]
fn a_class_of_the_jdk_does_not_stand_in_for_the_students() {
    if !installed() {
        return;
    }
    let test = format!(
        "{IMPORTS}class StackTest {{ @Test void empty() {{ assertTrue(new Stack().empty()); }} }}"
    );
    let stack = "class Stack { boolean empty() { return true; } }";
    let reference = format!("{RIGHT}{stack}");
    let course =
        stats(SPEC, &[("solutions/reference.java", &reference), ("tests/StackTest.java", &test)]);
    assert_eq!(short(&result_of(&course, &[("Stats.java", RIGHT)])), ["empty CE"]);
    let placed = format!("package hw; {reference}");
    assert_eq!(short(&result_of(&course, &[("Stats.java", &placed)])), ["empty AC"]);
}

#[test]
#[ignore = "slow"]
fn a_class_under_another_name_is_for_review() {
    if !installed() {
        return;
    }
    let test =
        format!("{IMPORTS}class T {{ @Test void t() {{ assertEquals(1, Stats.half(2)); }} }}");
    let course = course(SPEC, &[("tests/T.java", &test)]);
    let result = result_of(&course, &[("Main.java", &RIGHT.replace("Stats", "Main"))]);
    let message = result["message"].as_str().unwrap_or_default();
    assert!(
        result["review"] == true && message.contains("the class `Main` as `Stats` would earn 100"),
        "{result:#}"
    );
}
