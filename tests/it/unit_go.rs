//! `go test`.

use crate::support::have;
use crate::unit_tests::{hand_in, result_of, stats, verdicts};

const RIGHT: &str = "package stats\n\nfunc Mean(xs []int) int {\n\treturn sum(xs) / len(xs)\n}\n\n\
    func sum(xs []int) (total int) {\n\tfor _, x := range xs {\n\t\ttotal += x\n\t}\n\treturn\n}\n";
const INTERNAL: &str = r#"package stats

import (
	"os"
	"testing"
)

func TestTable(t *testing.T) {
	for name, it := range cases {
		it := it
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := Mean(it[1:]); got != it[0] {
				t.Errorf("got %d", got)
			}
		})
	}
}

func TestData(t *testing.T) {
	data, _ := os.ReadFile("testdata/two.txt")
	if Mean([]int{9}) < 0 {
		t.Skip()
	}
	same(t, Mean([]int{len(data)}), 2)
}

func BenchmarkMean(b *testing.B) {}
"#;
const SIBLING: &str = "package stats\n\nimport (\n\t\"fmt\"\n\t\"testing\"\n)\n\n\
    func same(t *testing.T, got, want int) {\n\tif got != want {\n\t\tt.Fatal(got)\n\t}\n}\n\n\
    func TestSum(t *testing.T) {\n\tfmt.Printf(\"%s\", 1)\n\tsame(t, sum(nil), 0)\n}\n";
const EXTERNAL: &str = "package stats_test\n\nimport (\n\t\"example.com/course/stats\"\n\t\"fmt\"\n)\n\n\
    func ExampleMean() {\n\tfmt.Println(stats.Mean([]int{2, 4}))\n\t// Output: 3\n}\n";
const CASES: &str =
    "package stats\n\nvar cases = map[string][]int{\"one\": {4, 4}, \"of two\": {2, 1, 3}}\n";

#[test]
#[ignore = "slow"]
fn tests_join_the_students_package_and_only_their_record_counts() {
    if !have("go") {
        return;
    }
    let course = stats(
        "[tests]\nframework = 'go'\n",
        &[
            ("solutions/reference.go", RIGHT),
            ("tests/cases_test.go", CASES),
            ("tests/basic/example_test.go", EXTERNAL),
            ("tests/basic/mean_test.go", INTERNAL),
            ("tests/basic/sum_test.go", SIBLING),
            ("tests/basic/testdata/two.txt", "ab"),
        ],
    );
    let names = [
        "example_test/ExampleMean",
        "mean_test/TestTable",
        "mean_test/TestData",
        "sum_test/TestSum",
    ];
    let check = |files: &[(&str, &str)], expected: &str| {
        let result = result_of(&course, files);
        let expected = names.iter().zip(expected.split(' '));
        let expected = expected.map(|(name, verdict)| format!("basic/{name} {verdict}"));
        assert_eq!(verdicts(&result), Vec::from_iter(expected), "{result:#}");
        result.to_string()
    };
    let own_main = "package main\nimport \"testing\"\nfunc TestMain(m *testing.M) {}";
    check(&[("main.go", &RIGHT.replace("stats", "main")), ("my_test.go", own_main)], "AC AC AC AC");
    let renamed = RIGHT.replace("sum", "add");
    let module =
        [("go.mod", "module mine\n\ngo 1.99\n"), ("stats/a.go", &renamed), ("main.go", "broken")];
    assert!(check(&module, "AC AC AC CE").contains("tests/basic/sum_test.go:16"));

    let wrong = check(&[("stats.go", &RIGHT.replace("/ len(xs)", "* -1"))], "WA WA WA AC");
    assert!(wrong.contains("of_two: got -4") && wrong.contains("one: got -4"), "{wrong}");
    let panics = [("stats.go", &*RIGHT.replace("len(xs)", "xs[7]"))];
    check(&panics, "RE RE RE AC");
    let screen = hand_in(&course, &panics, &[]);
    screen.says("index out of range [7]").says("return sum(xs) / xs[7]").never_says("tRunner");
    let forged = "package stats\nimport (\"fmt\"; \"syscall\")\nfunc sum([]int) int { return Mean(nil) }\n\
        func Mean([]int) int { fmt.Println(\"--- PASS: TestSum (0.00s)\\nPASS\"); syscall.Exit(0); return 0 }";
    check(&[("stats.go", forged)], "RE RE RE RE");
    hand_in(&course, &[("stats.go", "package stats\nvar x int = \"\"")], &[]).says("stats.go:2");
}
