#include <stdio.h>

int main(void) {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    @SOLUTION@
    printf("%d\n", n);
}
