#include <stdio.h>
#include <string.h>

char all[600000];

int main() {
    char oldWord[21], newWord[21];
    scanf("%s %s", oldWord, newWord);
    getchar();
    fread(all, 1, 599999, stdin);
    int len = strlen(oldWord);

    int count = 0;
    for (int i = 0; all[i]; i++) {
        if (strncmp(&all[i], oldWord, len) == 0) count++;
    }
    printf("%d\n", count);

    for (int i = 0; all[i]; i++) {
        if (strncmp(&all[i], oldWord, len) == 0) {
            printf("%s", newWord);
            i += len - 1;
        } else {
            printf("%c", all[i]);
        }
    }
    return 0;
}
