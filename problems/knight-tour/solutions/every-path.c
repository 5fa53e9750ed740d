/* Too slow: follows every path for each question, and never marks a square as seen. */
#include <stdio.h>

static const int DX[8] = {1, 2, 2, 1, -1, -2, -2, -1};
static const int DY[8] = {2, 1, -1, -2, -2, -1, 1, 2};
static int goal_x, goal_y, best;

static void search(int x, int y, int moves) {
    if (x < 0 || x > 7 || y < 0 || y > 7 || moves > best) return;
    if (x == goal_x && y == goal_y) {
        best = moves;
        return;
    }
    for (int i = 0; i < 8; i++) search(x + DX[i], y + DY[i], moves + 1);
}

int main(void) {
    char from[3], to[3];
    while (scanf("%2s %2s", from, to) == 2) {
        goal_x = to[0] - 'a';
        goal_y = to[1] - '1';
        best = 6; /* No two squares are further apart. */
        search(from[0] - 'a', from[1] - '1', 0);
        printf("%d\n", best);
    }
    return 0;
}
