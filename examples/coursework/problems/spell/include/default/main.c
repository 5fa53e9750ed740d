#include <stdio.h>

#include "words.h"

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s DICTIONARY [REPORT]\n", argv[0]);
        return 2;
    }
    if (!load(argv[1])) {
        fprintf(stderr, "cannot open %s\n", argv[1]);
        return 1;
    }
    FILE *report = argc > 2 ? fopen(argv[2], "w") : stdout;
    char word[64];
    while (report && scanf("%63s", word) == 1) {
        if (!is_known(word)) fprintf(report, "%s\n", word);
    }
    unload();
    return !report || fclose(report) != 0;
}
