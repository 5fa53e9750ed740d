// Threads, deep recursion, /dev/stdin, a temporary file and a child process.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <thread>

long depth(long n) {
    volatile long one = 1;
    return n ? depth(n - 1) + one : 0;
}

int main() {
    long n = 0;
    std::thread([&] { std::ifstream("/dev/stdin") >> n; }).join();
    FILE *file = std::tmpfile();
    std::fprintf(file, "%ld", depth(n));
    std::rewind(file);
    if (std::fscanf(file, "%ld", &n) != 1) return 1;
    std::printf("%ld\n", n);
    std::fflush(stdout);
    return std::system("echo child");
}
