#include <cstdio>

int twice(int n);

int main() {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    printf("%d\n", twice(n));
}
