package main

import "fmt"

func main() {
	var n int
	fmt.Scan(&n)
	@SOLUTION@
	fmt.Println(n)
}
