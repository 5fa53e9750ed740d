#include <stdbool.h>

/* Reads a file of words. Returns false if it cannot be opened. */
bool load(const char *path);
bool is_known(const char *word);
/* Frees the words. */
void unload(void);
