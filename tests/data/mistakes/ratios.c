#include <stdio.h>
#include <unistd.h>

int main(void) {
    int n, a[10], b[10];
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%d %d", &a[i], &b[i]);
    for (int i = 0; i < n; i++) printf("%lld %.9f\n", (long long)a[i] * b[i], (double)a[i] / b[i]);
    return 0;
}
