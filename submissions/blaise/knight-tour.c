#include <stdio.h>
#include <stdlib.h>

// I worked these out on paper, starting from a1
int table[8][8] = {
    {0, 3, 2, 3, 2, 3, 4, 5},
    {3, 4, 1, 2, 3, 4, 3, 4},
    {2, 1, 4, 3, 2, 3, 4, 5},
    {3, 2, 3, 2, 3, 4, 3, 4},
    {2, 3, 2, 3, 4, 3, 4, 5},
    {3, 4, 3, 4, 3, 4, 5, 4},
    {4, 3, 4, 3, 4, 5, 4, 5},
    {5, 4, 5, 4, 5, 4, 5, 6},
};

int main(void) {
    char s[10], t[10];
    while (scanf("%s %s", s, t) != EOF) {
        printf("%d\n", table[abs(s[0] - t[0])][abs(s[1] - t[1])]);
    }
    return 0;
}
