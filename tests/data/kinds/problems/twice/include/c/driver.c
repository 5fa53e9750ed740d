#include <stdio.h>

#include "solution.c"

int main(void) {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    printf("%d\n", twice(n));
}
