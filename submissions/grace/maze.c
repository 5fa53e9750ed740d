#include <stdio.h>

char grid[301][301];
int canFinish[301][301];

int main() {
    int rows, cols;
    scanf("%d %d", &rows, &cols);
    for (int i = 0; i < rows; i++) {
        scanf("%s", grid[i]);
    }
    // the exit is down and to the right, so only those moves are needed
    for (int i = rows - 1; i >= 0; i--) {
        for (int j = cols - 1; j >= 0; j--) {
            int isExit = i == rows - 1 && j == cols - 1;
            if (grid[i][j] == '0') {
                canFinish[i][j] = isExit || canFinish[i + 1][j] || canFinish[i][j + 1];
            }
        }
    }
    if (!canFinish[0][0]) {
        printf("-1\n");
        return 0;
    }
    printf("%d\n", rows + cols - 1);
    int i = 0, j = 0;
    while (canFinish[i][j]) {
        printf("%d %d\n", i + 1, j + 1);
        if (canFinish[i + 1][j]) {
            i++;
        } else {
            j++;
        }
    }
    return 0;
}
