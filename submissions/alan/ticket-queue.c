#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node
{
    char name[25];
    int tickets;
    struct node *left, *right;
};

struct node *root = NULL;
struct node *who[50005];
int want[50005];

/* binary search tree from the lecture */
struct node *find(struct node **t, char *name)
{
    if (*t == NULL)
    {
        *t = calloc(1, sizeof(struct node));
        strcpy((*t)->name, name);
    }
    int c = strcmp(name, (*t)->name);
    if (c == 0)
        return *t;
    return find(c < 0 ? &(*t)->left : &(*t)->right, name);
}

int main()
{
    int T, N, k, head = 0, tail = 0;
    char op[10], name[25];
    scanf("%d %d", &T, &N);
    for (int i = 0; i < N; i++)
    {
        scanf("%s %s %d", op, name, &k);
        struct node *p = find(&root, name);
        if (strcmp(op, "BOOK") == 0)
        {
            if (head < tail || k > T)
                printf("%s waits\n", name);
            who[tail] = p;
            want[tail++] = k;
        }
        else if (p->tickets < k)
            printf("%s cannot return %d\n", name, k);
        else
        {
            p->tickets -= k;
            T += k;
            printf("%s returns %d\n", name, k);
        }
        for (; head < tail && want[head] <= T; head++)
        {
            T -= want[head];
            who[head]->tickets += want[head];
            printf("%s gets %d\n", who[head]->name, want[head]);
        }
    }
    printf("left %d waiting %d\n", T, tail - head);
    return 0;
}
