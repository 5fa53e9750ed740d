/* Wrong: moves only down and right. */
#include <stdio.h>

static char grid[300][301];
static int rows, columns, length, path[300 * 300][2];

static int walk(int r, int c) {
    if (r < 0 || r >= rows || c < 0 || c >= columns || grid[r][c] != '0') return 0;
    grid[r][c] = '*';
    path[length][0] = r + 1;
    path[length++][1] = c + 1;
    if (r == rows - 1 && c == columns - 1) return 1;
    if (walk(r, c + 1) || walk(r + 1, c)) return 1;
    length--;
    return 0;
}

int main(void) {
    if (scanf("%d %d", &rows, &columns) != 2) return 1;
    for (int r = 0; r < rows; r++)
        if (scanf("%300s", grid[r]) != 1) return 1;
    if (!walk(0, 0)) {
        printf("-1\n");
        return 0;
    }
    printf("%d\n", length);
    for (int i = 0; i < length; i++) printf("%d %d\n", path[i][0], path[i][1]);
    return 0;
}
