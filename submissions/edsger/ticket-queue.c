#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct person {
  char name[21];
  int has;
  struct person *next;
} person;

person *bucket[4096], *waiter[50000];
int asked[50000];

int hash(char *s) {
  int h = 0;
  while (*s) h = (h * 31 + *s++) % 4096;
  return h;
}

person *lookup(char *name) {
  person *p = bucket[hash(name)];
  while (p && strcmp(p->name, name)) p = p->next;
  return p;
}

int main(void) {
  int t, n, k, first = 0, last = 0;
  char cmd[8], name[21];
  scanf("%d%d", &t, &n);
  while (n--) {
    scanf("%s%s%d", cmd, name, &k);
    person *p = lookup(name);
    if (cmd[0] == 'B') {
      if (!p) {
        p = calloc(1, sizeof *p);
        strcpy(p->name, name);
        p->next = bucket[hash(name)];
        bucket[hash(name)] = p;
      }
      if (first != last || t < k) printf("%s waits\n", name);
      waiter[last] = p, asked[last] = k, last++;
    } else if (p->has < k) {
      printf("%s cannot return %d\n", name, k);
    } else {
      p->has -= k, t += k;
      printf("%s returns %d\n", name, k);
    }
    while (first != last && asked[first] <= t) {
      waiter[first]->has += asked[first], t -= asked[first];
      printf("%s gets %d\n", waiter[first]->name, asked[first]);
      first++;
    }
  }
  printf("left %d waiting %d\n", t, last - first);
  return 0;
}
