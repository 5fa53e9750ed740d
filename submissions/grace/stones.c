#include <stdio.h>

int board[6][6];
int solutions = 0;

int rowSum(int r) {
    int sum = 0;
    for (int c = 0; c < 6; c++) sum += board[r][c];
    return sum;
}

int colSum(int c) {
    int sum = 0;
    for (int r = 0; r < 6; r++) sum += board[r][c];
    return sum;
}

void fillRow(int r, int firstCol) {
    if (r == 6) {
        for (int c = 0; c < 6; c++) {
            if (colSum(c) != 3) return;
        }
        for (int i = 0; i < 6; i++) {
            int *b = board[i];
            printf("%d %d %d %d %d %d\n", b[0], b[1], b[2], b[3], b[4], b[5]);
        }
        printf("\n");
        solutions++;
    } else if (rowSum(r) == 3) {
        fillRow(r + 1, 0);
    } else {
        for (int c = firstCol; c < 6; c++) {
            if (board[r][c] == 0 && colSum(c) < 3) {
                board[r][c] = 1;
                fillRow(r, c + 1);
                board[r][c] = 0;
            }
        }
    }
}

int main() {
    for (int r = 0; r < 6; r++) {
        for (int c = 0; c < 6; c++) scanf("%d", &board[r][c]);
    }
    fillRow(0, 0);
    printf("%d\n", solutions);
    return 0;
}
