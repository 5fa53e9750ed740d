#include <ctype.h>
#include <stdio.h>
#include <string.h>

char text[500010], word[25], other[25];

int match(int i)
{
    int n = strlen(word);
    return !isalpha(text[i - 1]) && strncmp(text + i, word, n) == 0 && !isalpha(text[i + n]);
}

int main()
{
    scanf("%s %s", word, other);
    /* text[0] is the newline after the two words */
    int len = fread(text, 1, 500005, stdin);
    int count = 0;
    for (int i = 1; i < len; i++)
        count += match(i);
    printf("%d\n", count);
    for (int i = 1; i < len; i++)
    {
        if (match(i))
        {
            printf("%s", other);
            i += strlen(word) - 1;
        }
        else
            putchar(text[i]);
    }
    return 0;
}
