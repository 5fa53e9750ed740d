// Speaks testlib's protocol without its header. Run as: checker INPUT OUTPUT ANSWER
#include <stdio.h>

static int quit(int code, const char *words) {
    fputs(words, stderr);
    return code;
}

int main(int argc, char **argv) {
    int n, a, b;
    char more;
    if (argc < 4 || fscanf(fopen(argv[1], "r"), "%d", &n) != 1) return quit(3, "FAIL no input");
    if (fscanf(fopen(argv[2], "r"), "%9d %9d %c", &a, &b, &more) != 2)
        return quit(2, "wrong output format expected two integers");
    if (a < 0 || b < 0 || a + b != n) return quit(1, "wrong answer that is no split of n");
    if (a == 0 || b == 0) return quit(7, "points 0.5 one part is zero");
    return quit(0, "ok ");
}
