/* Wrong: finds the word inside longer words too. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static char word[21], replacement[21], run[500001], result[10000001];
static int count, letters;
static char *end = result;

static void finish_word(void) {
    run[letters] = '\0';
    for (const char *at = run; *at;) {
        if (strncmp(at, word, strlen(word)) == 0) {
            count++;
            at += strlen(word);
            end += strlen(strcpy(end, replacement));
        } else {
            *end++ = *at++;
        }
    }
    letters = 0;
}

int main(void) {
    if (scanf("%20s %20s", word, replacement) != 2) return 1;
    getchar();
    for (int c; (c = getchar()) != EOF;) {
        if (isalpha(c)) {
            run[letters++] = c;
        } else {
            finish_word();
            *end++ = c;
        }
    }
    finish_word();
    printf("%d\n%s", count, result);
    return 0;
}
