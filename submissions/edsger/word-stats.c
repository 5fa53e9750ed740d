#include <ctype.h>
#include <stdio.h>
#include <string.h>

char s[500002], w[21], r[21], head[64];

/* called twice: first to count, then to print */
int pass(int print) {
  int hits = 0;
  for (char *p = s; *p;) {
    size_t n = 0;
    while (isalpha(p[n])) n++;
    int hit = n == strlen(w) && !memcmp(p, w, n);
    if (n == 0) n = 1;
    if (print && hit) fputs(r, stdout);
    if (print && !hit) fwrite(p, 1, n, stdout);
    hits += hit;
    p += n;
  }
  return hits;
}

int main(void) {
  fgets(head, sizeof head, stdin);
  sscanf(head, "%s %s", w, r);
  fread(s, 1, 500001, stdin);
  printf("%d\n", pass(0));
  pass(1);
  return 0;
}
