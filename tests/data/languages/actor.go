// A sample program that misbehaves on request, within bounds.
package main

import (
	"bytes"
	"fmt"
)

var kept [][]byte

func down(left int) int {
	if left == 0 {
		return 0
	}
	return down(left-1) + 1
}

func main() {
	var act string
	fmt.Scan(&act)
	switch act {
	case "deep":
		down(1000000)
	case "endless":
		down(100000000)
	case "hog":
		for i := 0; i < 1000; i++ {
			kept = append(kept, bytes.Repeat([]byte{1}, 1<<20))
		}
	}
	fmt.Println("好")
}
