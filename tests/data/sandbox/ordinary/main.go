// Threads, deep recursion, /dev/stdin, a temporary file and a child process.
package main

import (
	"fmt"
	"os"
	"os/exec"
)

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

func main() {
	var n int
	input, _ := os.Open("/dev/stdin")
	fmt.Fscan(input, &n)
	result := make(chan int)
	go func() { result <- depth(n) }()
	file, _ := os.CreateTemp("", "depth")
	fmt.Fprintln(file, <-result)
	text, _ := os.ReadFile(file.Name())
	child, _ := exec.Command("echo", "child").Output()
	fmt.Print(string(text), string(child))
}
