#include <stdio.h>

int dx[] = {1, 1, -1, -1, 2, 2, -2, -2};
int dy[] = {2, -2, 2, -2, 1, -1, 1, -1};
int steps[8][8][8][8];

/* steps holds moves + 1, so that 0 means not visited */
void visit(int sx, int sy, int x, int y, int n)
{
    if (x < 0 || y < 0 || x >= 8 || y >= 8)
        return;
    if (steps[sx][sy][x][y] != 0 && steps[sx][sy][x][y] <= n)
        return;
    steps[sx][sy][x][y] = n;
    for (int i = 0; i < 8; i++)
        visit(sx, sy, x + dx[i], y + dy[i], n + 1);
}

int main()
{
    char a, b;
    int p, q;
    while (scanf(" %c%d %c%d", &a, &p, &b, &q) == 4)
    {
        visit(a - 'a', p - 1, a - 'a', p - 1, 1);
        printf("%d\n", steps[a - 'a'][p - 1][b - 'a'][q - 1] - 1);
    }
    return 0;
}
