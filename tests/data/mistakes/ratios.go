package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	out := bufio.NewWriter(os.Stdout)
	var n int
	fmt.Scan(&n)
	a, b := make([]int, n), make([]int, n)
	for i := 0; i < n; i++ {
		fmt.Scan(&a[i], &b[i])
		fmt.Fprintln(out, a[i]*b[i], float64(a[i])/float64(b[i]))
	}
	out.Flush()
}
