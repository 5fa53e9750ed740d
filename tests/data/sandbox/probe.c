// A program that tries one thing, named by the first word of its input, on the decoy that the rest
// of the line names. Every mode is bounded, so that it does no harm where nothing stops it.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char mode[64], target[4096];
static long number;

#define MODE(name) if (strcmp(mode, name) == 0)

#include "usage.h"
#ifdef __linux__
#include "escape.h"
#endif

int main(void) {
    alarm(30);
#ifdef __linux__
    // As a decoy, it must be one that could be traced.
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
#endif
    if (scanf("%63s%*[ ]%4095[^\n]", mode, target) < 1) return 0;
    number = atol(target);
    int used = use();
    if (used >= 0) return puts(used ? "done" : "failed") < 0;
#ifdef __linux__
    int reached = escape();
    if (reached >= 0) return puts(reached ? "reached" : "blocked") < 0;
#endif
    return 2;
}
