#include <stdio.h>

char m[302][302];
int qr[90001], qc[90001], dist[302][302];
int dr[4] = {-1, 1, 0, 0}, dc[4] = {0, 0, -1, 1};

int main(void) {
  int R, C, n = 0;
  scanf("%d%d", &R, &C);
  for (int i = 1; i <= R; i++) scanf("%s", &m[i][1]);

  /* search from the exit, then walk downhill from the start */
  if (m[R][C] == '0') {
    dist[R][C] = 1;
    qr[0] = R, qc[0] = C, n = 1;
  }
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 4; k++) {
      int r = qr[i] + dr[k], c = qc[i] + dc[k];
      if (m[r][c] == '0' && !dist[r][c]) {
        dist[r][c] = dist[qr[i]][qc[i]] + 1;
        qr[n] = r, qc[n] = c, n++;
      }
    }

  printf("%d\n", dist[1][1] ? dist[1][1] : -1);
  for (int r = 1, c = 1; dist[r][c];) {
    printf("%d %d\n", r, c);
    int k = 0;
    while (dist[r + dr[k]][c + dc[k]] != dist[r][c] - 1) k++;
    r += dr[k], c += dc[k];
  }
  return 0;
}
