#include <stdio.h>

int given[6], chosen[6], col[6];
int total = 0;

void place(int r)
{
    for (int c = 0; c < 6; c++)
        if (col[c] > 3)
            return;
    if (r == 6)
    {
        for (int i = 0; i < 36; i++)
            printf(i % 6 == 5 ? "%d\n" : "%d ", (chosen[i / 6] >> (i % 6)) & 1);
        printf("\n");
        total++;
        return;
    }
    /* pick the three columns of this row */
    for (int a = 0; a < 6; a++)
        for (int b = a + 1; b < 6; b++)
            for (int c = b + 1; c < 6; c++)
            {
                chosen[r] = (1 << a) + (1 << b) + (1 << c);
                if ((chosen[r] & given[r]) != given[r])
                    continue;
                col[a]++; col[b]++; col[c]++;
                place(r + 1);
                col[a]--; col[b]--; col[c]--;
            }
}

int main()
{
    for (int i = 0; i < 36; i++)
    {
        int x;
        scanf("%d", &x);
        given[i / 6] += x << (i % 6);
    }
    place(0);
    printf("%d\n", total);
    return 0;
}
