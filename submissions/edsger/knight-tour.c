#include <stdio.h>
#include <stdlib.h>

int d[64][64];

int main(void) {
  /* round n finds all the squares that are n moves away */
  for (int s = 0; s < 64; s++) {
    for (int t = 0; t < 64; t++) d[s][t] = s == t ? 0 : -1;
    for (int n = 1; n <= 6; n++)
      for (int u = 0; u < 64; u++)
        for (int v = 0; v < 64 && d[s][u] == n - 1; v++)
          if (d[s][v] < 0 && abs((u / 8 - v / 8) * (u % 8 - v % 8)) == 2)
            d[s][v] = n;
  }
  char l[16];
  while (fgets(l, sizeof l, stdin))
    printf("%d\n", d[(l[0] - 'a') * 8 + l[1] - '1'][(l[3] - 'a') * 8 + l[4] - '1']);
  return 0;
}
