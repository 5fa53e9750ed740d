#include <stdio.h>

int a[6][6], rows[6], cols[6], answer;

void next(int i, int j) {
    if (j == 6) {
        if (rows[i] == 3) next(i + 1, 0);
        return;
    }
    if (i == 6) {
        for (int y = 0; y < 6; y++) {
            for (int x = 0; x < 6; x++) printf("%d", a[y][x]);
            printf("\n");
        }
        printf("\n");
        answer++;
        return;
    }
    if (cols[j] > 3) return;
    if (a[i][j] == 0 && rows[i] < 3 && cols[j] < 3) {
        a[i][j] = 1; rows[i]++; cols[j]++;
        next(i, j + 1);
        a[i][j] = 0; rows[i]--; cols[j]--;
    }
    next(i, j + 1);
}

int main(void) {
    for (int i = 0; i < 6; i++) {
        for (int j = 0; j < 6; j++) {
            scanf("%d", &a[i][j]);
            rows[i] += a[i][j];
            cols[j] += a[i][j];
        }
    }
    next(0, 0);
    printf("%d\n", answer);
    return 0;
}
