/* Wrong: prints one space where the text has several. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static char word[21], replacement[21], run[500001], result[10000001];
static int count, letters;
static char *end = result;

static void finish_word(void) {
    run[letters] = '\0';
    int found = strcmp(run, word) == 0;
    count += found;
    strcpy(end, found ? replacement : run);
    end += strlen(end);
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
            if (c == ' ' && end > result && end[-1] == ' ') continue;
            *end++ = c;
        }
    }
    finish_word();
    printf("%d\n%s", count, result);
    return 0;
}
