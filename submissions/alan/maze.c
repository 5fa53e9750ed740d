#include <stdio.h>

char maze[305][305];
int used[305][305];
int px[90005], py[90005];
int R, C;
int dx[] = {0, 1, 0, -1};
int dy[] = {1, 0, -1, 0};

int go(int x, int y, int n)
{
    if (maze[x][y] != '0' || used[x][y])
        return 0;
    px[n] = x;
    py[n] = y;
    if (x == R && y == C)
        return n;
    used[x][y] = 1;
    for (int i = 0; i < 4; i++)
    {
        int len = go(x + dx[i], y + dy[i], n + 1);
        if (len > 0)
            return len;
    }
    used[x][y] = 0; /* backtrack, like in eight queens */
    return 0;
}

int main()
{
    scanf("%d %d", &R, &C);
    for (int i = 1; i <= R; i++)
        scanf("%s", maze[i] + 1);
    int len = go(1, 1, 1);
    printf("%d\n", len > 0 ? len : -1);
    for (int i = 1; i <= len; i++)
        printf("%d %d\n", px[i], py[i]);
    return 0;
}
