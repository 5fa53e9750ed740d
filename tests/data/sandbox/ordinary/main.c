// Threads, deep recursion, /dev/stdin, a temporary file and a child process.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static long n;

static long depth(long left) {
    volatile long one = 1;
    return left ? depth(left - 1) + one : 0;
}

static void *work(void *file) {
    if (fscanf(fopen("/dev/stdin", "r"), "%ld", &n) == 1) fprintf(file, "%ld", depth(n));
    return 0;
}

int main(void) {
    pthread_t thread;
    FILE *file = tmpfile();
    pthread_create(&thread, 0, work, file);
    pthread_join(thread, 0);
    rewind(file);
    if (fscanf(file, "%ld", &n) != 1) return 1;
    printf("%ld\n", n);
    fflush(stdout);
    return system("echo child");
}
