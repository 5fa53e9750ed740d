// This samples the stack of the program that it is built into. mod.rs describes the report.

package main

import (
	judgeOS "os"
	judgeRuntime "runtime"
	judgeStrings "strings"
	judgeTime "time"
)

func init() {
	go func() {
		began, dump := judgeTime.Now(), make([]byte, 1<<16)
		judgeOS.Stderr.WriteString("\n@samples\n")
		for {
			// The ticks grow longer, so that the last samples always cover a good part of the run.
			judgeTime.Sleep(4*judgeTime.Millisecond + judgeTime.Since(began)/32)
			// The first goroutine is this one.
			for _, stack := range judgeStrings.Split(string(dump[:judgeRuntime.Stack(dump, true)]), "\n\n")[1:] {
				sample, lines := "\n", judgeStrings.Split(stack, "\n")
				for at, line := range lines[1:] {
					if judgeStrings.HasPrefix(lines[at], "main.") && at < 32 {
						sample += judgeStrings.Split(judgeStrings.TrimSpace(line), " +0x")[0] + "\n"
					}
				}
				if judgeStrings.Contains(lines[0], "[runn") || judgeStrings.Contains(lines[0], "[syscall") {
					judgeOS.Stderr.WriteString(sample)
				}
			}
		}
	}()
}
