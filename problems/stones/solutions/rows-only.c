/* Wrong: gives each row 3 stones and never checks the columns. */
#include <stdio.h>

static int board[6][6], in_row[6], in_column[6], boards;

static void add(int row, int column, int stones) {
    board[row][column] += stones;
    in_row[row] += stones;
    in_column[column] += stones;
}

static void print_board(void) {
    for (int row = 0; row < 6; row++) {
        for (int column = 0; column < 6; column++) putchar('0' + board[row][column]);
        putchar('\n');
    }
    putchar('\n');
    boards++;
}

static void fill(int cell) {
    int row = cell / 6, column = cell % 6;
    if (column == 0 && row > 0 && in_row[row - 1] != 3) return;
    if (cell == 36) {
        print_board();
        return;
    }
    fill(cell + 1);
    if (!board[row][column] && in_row[row] < 3) {
        add(row, column, 1);
        fill(cell + 1);
        add(row, column, -1);
    }
}

int main(void) {
    for (int cell = 0, stone; cell < 36 && scanf("%d", &stone) == 1; cell++)
        add(cell / 6, cell % 6, stone);
    fill(0);
    printf("%d\n", boards);
    return 0;
}
