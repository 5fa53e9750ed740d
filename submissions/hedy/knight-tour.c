#include <stdio.h>

int best[12][12];

void jump(int x, int y, int n) {
    if (x < 1 || x > 8 || y < 1 || y > 8 || n >= best[x][y]) return;
    best[x][y] = n;
    jump(x+1, y+2, n+1); jump(x+2, y+1, n+1);
    jump(x+1, y-2, n+1); jump(x+2, y-1, n+1);
    jump(x-1, y+2, n+1); jump(x-2, y+1, n+1);
    jump(x-1, y-2, n+1); jump(x-2, y-1, n+1);
}

int saved[64][12][12];

int main() {
    for (int s = 0; s < 64; s++) {
        for (int i = 0; i < 144; i++) best[i/12][i%12] = 7;
        jump(s/8 + 1, s%8 + 1, 0);
        for (int i = 0; i < 144; i++) saved[s][i/12][i%12] = best[i/12][i%12];
    }
    char a[3], b[3];
    printf("Enter two squares: ");
    while (scanf("%s %s", a, b) == 2) {
        int s = (a[0]-'a') * 8 + (a[1]-'1');
        printf("%d\n", saved[s][b[0]-'a'+1][b[1]-'0']);
    }
    return 0;
}
