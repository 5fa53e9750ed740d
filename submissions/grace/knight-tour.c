#include <stdio.h>

int moves[8][2] = {{2,1},{1,2},{-1,2},{-2,1},{-2,-1},{-1,-2},{1,-2},{2,-1}};

int bfs(int startX, int startY, int endX, int endY) {
    int seen[8][8] = {0};
    int queue[64][3] = {{startX, startY, 0}};
    int size = 1;
    seen[startX][startY] = 1;
    for (int i = 0; i < size; i++) {
        if (queue[i][0] == endX && queue[i][1] == endY) {
            return queue[i][2];
        }
        for (int m = 0; m < 8; m++) {
            int x = queue[i][0] + moves[m][0];
            int y = queue[i][1] + moves[m][1];
            if (x >= 0 && x < 8 && y >= 0 && y < 8 && !seen[x][y]) {
                seen[x][y] = 1;
                queue[size][0] = x;
                queue[size][1] = y;
                queue[size][2] = queue[i][2] + 1;
                size++;
            }
        }
    }
    return -1;
}

int main() {
    char start[5], end[5];
    while (scanf("%s %s", start, end) == 2) {
        printf("%d\n", bfs(start[0] - 'a', start[1] - '1', end[0] - 'a', end[1] - '1'));
    }
    return 0;
}
