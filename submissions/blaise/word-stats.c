#include <stdio.h>
#include <string.h>

char out[6000000], cur[500005];

int main(void) {
    char from[30], to[30];
    int n = 0, len = 0, times = 0, c;
    scanf("%s %s", from, to);
    getchar();
    while ((c = getchar()) != EOF) {
        if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
            cur[len++] = c;
        } else {
            cur[len] = 0;
            if (strcmp(cur, from) == 0) {
                strcpy(cur, to);
                times++;
            }
            n += sprintf(out + n, "%s%c", cur, c);
            len = 0;
        }
    }
    printf("%d\n%s", times, out);
    return 0;
}
