#include <stdio.h>

int main(void) {
    int low = 1, high;
    char reply[16];
    if (scanf("%d", &high) != 1) return 1;
    for (;;) {
        int guess = (low + high) / 2;
        printf("%d\n", guess);
        fflush(stdout);
        if (scanf("%15s", reply) != 1) return 1;
        if (reply[0] == 'r') return 0;
        if (reply[0] == 'h') low = guess + 1;
        else high = guess - 1;
    }
}
