#include <cstdio>

int main() {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    @SOLUTION@
    printf("%d\n", n);
}
