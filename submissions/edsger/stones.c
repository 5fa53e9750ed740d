#include <stdio.h>

int g[36], found;

int count(int first, int step) {
  int n = 0;
  for (int i = 0; i < 6; i++) n += g[first + i * step];
  return n;
}

void try(int p) {
  if (p > 0 && p % 6 == 0 && count(p - 6, 1) != 3) return;
  if (p == 36) {
    for (int i = 0; i < 36; i++) printf("%d%s", g[i], i % 6 == 5 ? "\n" : " ");
    puts("");
    found++;
    return;
  }
  try(p + 1);
  if (!g[p] && count(p - p % 6, 1) < 3 && count(p % 6, 6) < 3) {
    g[p] = 1;
    try(p + 1);
    g[p] = 0;
  }
}

int main(void) {
  for (int i = 0; i < 36; i++) scanf("%d", &g[i]);
  try(0);
  printf("%d\n", found);
  return 0;
}
