// A sample program that misbehaves on request, within bounds. 示例程序。
package lab.one

fun down(left: Int): Int = if (left == 0) 0 else down(left - 1) + 1

fun main() {
    val act = readLine()
    if (act == "deep") down(1_000_000)
    if (act == "endless") down(100_000_000)
    if (act == "hog") println(List(1000) { IntArray(1 shl 18) }.size)
    println("好")
}
