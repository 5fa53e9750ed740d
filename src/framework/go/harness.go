package harness

// This joins the package of a test file, and writes how its test ended. Go's own account is on
// stdout, where the student's code can print one too. The aliases keep clear of the student's names.

import (
	judgeOS "os"
	judgeDebug "runtime/debug"
	judgeStrconv "strconv"
	judgeTesting "testing"
)

var judgeReport, _ = judgeOS.Create(judgeOS.Getenv("JUDGE_REPORT"))

// Go's stacks live on its heap, so without a bound endless recursion would pass for a memory hog.
func init() {
	if kib, err := judgeStrconv.Atoi(judgeOS.Getenv("MAX_STACK_KIB")); err == nil {
		judgeDebug.SetMaxStack(kib << 10)
	}
}

func judgeNote(event, name string) {
	judgeReport.WriteString(event + " " + name + "\n")
}

// Each test calls this first, so that its cleanup runs last, after any parallel subtests.
func judgeWatch(t judgeTesting.TB) {
	judgeNote("started", t.Name())
	t.Cleanup(func() {
		switch {
		case t.Failed():
			judgeNote("failed", t.Name())
		case t.Skipped():
			judgeNote("skipped", t.Name())
		default:
			judgeNote("ended", t.Name())
		}
	})
}

// Each example defers what this returns. The exit code tells whether its output was right.
func judgeExample(name string) func() {
	judgeNote("started", name)
	return func() { judgeNote("ended", name) }
}
