#include <stdio.h>

static int moves[8][8];

static void visit(int x, int y, int steps) {
    static const int dx[] = {1, 2, 2, 1, -1, -2, -2, -1}, dy[] = {2, 1, -1, -2, -2, -1, 1, 2};
    if (x < 0 || x > 7 || y < 0 || y > 7) return;
    if (moves[x][y] <= steps) return;
    moves[x][y] = steps;
    for (int i = 0; i < 8; i++) visit(x + dx[i], y + dy[i], steps + 1);
}

int main(void) {
    char from[3], to[3];
    while (scanf("%2s %2s", from, to) == 2) {
        for (int i = 0; i < 64; i++) moves[i / 8][i % 8] = 7;
        visit(from[0] - 'a', from[1] - '1', 0);
        printf("%d\n", moves[to[0] - 'a'][to[1] - '1']);
    }
    return 0;
}
