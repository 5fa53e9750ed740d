/* Wrong: the answers are right, but it prints a prompt before each question. */
#include <stdio.h>
#include <string.h>

static const int DX[8] = {1, 2, 2, 1, -1, -2, -2, -1};
static const int DY[8] = {2, 1, -1, -2, -2, -1, 1, 2};

static int fewest(int from_x, int from_y, int to_x, int to_y) {
    if (from_x == to_x && from_y == to_y) return 0;
    int moves[8][8], xs[64] = {from_x}, ys[64] = {from_y}, tail = 1;
    memset(moves, -1, sizeof moves);
    moves[from_x][from_y] = 0;
    for (int head = 0; head < tail; head++) {
        for (int i = 0; i < 8; i++) {
            int x = xs[head] + DX[i], y = ys[head] + DY[i];
            if (x < 0 || x > 7 || y < 0 || y > 7) continue;
            int count = moves[xs[head]][ys[head]] + 1;
            if (x == to_x && y == to_y) return count;
            if (moves[x][y] >= 0) continue;
            moves[x][y] = count;
            xs[tail] = x;
            ys[tail++] = y;
        }
    }
    return -1;
}

int main(void) {
    char from[3], to[3];
    while (printf("Enter two squares: "), scanf("%2s %2s", from, to) == 2)
        printf("%d\n", fewest(from[0] - 'a', from[1] - '1', to[0] - 'a', to[1] - '1'));
    return 0;
}
