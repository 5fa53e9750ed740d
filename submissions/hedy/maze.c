#include <stdio.h>

char map[310][310];
int n, m;

// prints the path on the way back, so search from the end to the start
int dfs(int x, int y, int len) {
    if (x < 0 || y < 0 || x >= n || y >= m || map[x][y] == '1') return 0;
    map[x][y] = '1';
    if (x == 0 && y == 0) {
        printf("%d\n1 1\n", len);
        return 1;
    }
    if (dfs(x-1, y, len+1) || dfs(x, y-1, len+1) || dfs(x+1, y, len+1) || dfs(x, y+1, len+1)) {
        printf("%d %d\n", x+1, y+1);
        return 1;
    }
    return 0;
}

int main() {
    scanf("%d %d", &n, &m);
    for (int i = 0; i < n; i++) scanf("%s", map[i]);
    if (!dfs(n-1, m-1, 1)) printf("-1\n");
    return 0;
}
