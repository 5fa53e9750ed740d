#include "words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node {
    char word[64];
    struct node *next;
};

static struct node *first;

bool load(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) return false;
    char word[64];
    while (fscanf(file, "%63s", word) == 1) {
        struct node *node = malloc(sizeof *node);
        if (!node) abort();
        strcpy(node->word, word);
        node->next = first;
        first = node;
    }
    fclose(file);
    return true;
}

bool is_known(const char *word) {
    for (const struct node *node = first; node; node = node->next) {
        if (strcmp(node->word, word) == 0) return true;
    }
    return false;
}

void unload(void) {
    while (first) {
        struct node *next = first->next;
        free(first);
        first = next;
    }
}
