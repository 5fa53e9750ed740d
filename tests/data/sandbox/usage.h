// The probe's ways to use time, memory, disk and pipes. Sizes are in MiB and times in ms.

#define MIB (1L << 20)

static void nap(long ms) { usleep(ms * 1000); }

static void touch(volatile char *memory, long bytes) {
    for (long at = 0; at < bytes; at += 4096) memory[at] = 1;
}

static char *fill(long mib, int kind) {
    char *memory = mmap(0, mib * MIB, PROT_READ | PROT_WRITE, kind | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED) exit(3);
    touch(memory, mib * MIB);
    return memory;
}

// Spins until this thread has used so much CPU time.
static void *burn(void *ms) {
    for (struct timespec used = {0}; used.tv_sec * 1000 + used.tv_nsec / 1000000 < (long)ms;) {
        for (volatile int i = 0; i < 20000; i++) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return 0;
}

static void *hog(void *mib) {
    nap(20);
    fill((long)mib, MAP_PRIVATE);
    nap(10000);
    return 0;
}

static long recurse(long depth) {
    volatile char frame[64] = {0};
    return depth ? recurse(depth - 1) + frame[depth % 64] : 0;
}

static int child(void) {
    int pid = fork();
    if (pid == 0) alarm(30);
    return pid == 0;
}

static int wait_for_all(void) {
    while (wait(0) > 0) {}
    return 1;
}

static int write_out(int fd, long mib) {
    static char block[65536];
    memset(block, '\n', sizeof block);
    for (long i = 0; i < mib * 16; i++)
        if (write(fd, block, sizeof block) < 0) return 0;
    return 1;
}

static int write_files(long mib, int unnamed) {
    for (long i = 0; i < mib / 4; i++) {
        char name[32];
        snprintf(name, sizeof name, "%ld", i);
        int fd = open(name, O_WRONLY | O_CREAT, 0600);
        if (unnamed) unlink(name);
        write_out(fd, 4);
    }
    nap(mib > 64 ? 10000 : 0);
    return 1;
}

static int use_time(void) {
    pthread_t threads[4];
    MODE("nothing") return 1;
    MODE("sleep") return nap(number), 1;
    MODE("burn") return !burn((void *)number);
    MODE("burn-in-threads") {
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, burn, (void *)(number / 4));
        for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
        return 1;
    }
    MODE("burn-in-children") {
        for (int i = 0; i < 4; i++)
            if (child()) _exit(!!burn((void *)(number / 4)));
        return wait_for_all();
    }
    // The pipe tells when the children are gone, and nobody waits for them.
    int ignoring = strcmp(mode, "burn-ignoring") == 0, ends[2];
    if (ignoring || strcmp(mode, "burn-unwaited") == 0) {
        if (ignoring) signal(SIGCHLD, SIG_IGN);
        for (int i = 0; i < 4 && pipe(ends) == 0; i++) {
            if (child()) _exit(!!burn((void *)(number / 4)));
            close(ends[1]);
            if (read(ends[0], mode, 1) != 0) return 0;
        }
        return 1;
    }
    return -1;
}

static int use_memory(void) {
    MODE("fill") return !!fill(number, MAP_PRIVATE);
    MODE("fill-shared") return fill(number, MAP_SHARED), nap(50), 1;
    MODE("hog") return !hog((void *)number);
    MODE("hog-in-children") {
        for (int i = 0; i < 8; i++)
            if (child()) _exit(!!hog((void *)(number / 8)));
        return wait_for_all();
    }
    MODE("hog-without-main") {
        pthread_t thread;
        pthread_create(&thread, 0, hog, (void *)number);
        pthread_exit(0);
    }
    // A shared mapping keeps its pages while one of them stays mapped.
    MODE("hog-unmapped") {
        for (long i = 0; i < number / 8; i++) munmap(fill(8, MAP_SHARED) + 65536, 8 * MIB - 65536);
        return nap(10000), 1;
    }
    MODE("hog-in-sockets") {
        for (int i = 0, ends[2]; i < number * 2 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0; i++)
            for (int side = 0; side < 2; side++) fcntl(ends[side], F_SETFL, O_NONBLOCK), write_out(ends[side], 1);
        return nap(10000), 1;
    }
    MODE("fill-and-fork") {
        fill(number, MAP_PRIVATE);
        for (int i = 0; i < 2; i++)
            if (child()) fill(1, MAP_PRIVATE), nap(100), _exit(0);
        return wait_for_all();
    }
    // Children keep ending while their shares are added up.
    MODE("fill-and-fork-often") {
        fill(number, MAP_PRIVATE);
        for (int i = 0; i < 15; i++, wait_for_all())
            for (int j = 0; j < 3; j++)
                if (child()) fill(1, MAP_PRIVATE), nap(8 + i % 8 + j), _exit(0);
        return 1;
    }
    MODE("fill-and-spawn") {
        fill(number, MAP_PRIVATE);
        for (int i = 0; i < 30; i++)
            if (system(":") != 0) return 0;
        return 1;
    }
    MODE("recurse") return recurse(number) == 0;
    MODE("fill-and-crash") return fill(number, MAP_PRIVATE), nap(50), raise(SIGSEGV);
    MODE("abort") abort();
    return -1;
}

static int use_files(void) {
    MODE("write-files") return write_files(number, 0);
    MODE("write-unnamed") return write_files(number, 1);
    MODE("write-hole") return ftruncate(open("hole", O_WRONLY | O_CREAT, 0600), number * MIB) == 0;
    MODE("flood-stderr") return write_out(2, number);
    MODE("flood-both") return puts("done"), fflush(stdout), write_out(2, number), write_out(1, number), exit(0), 1;
    MODE("open-streams") {
        struct stat input;
        char first[4] = {0}, *mapped = mmap(0, 4, PROT_READ, MAP_PRIVATE, 0, 0);
        int regular = fstat(0, &input) == 0 && S_ISREG(input.st_mode) && input.st_size == number;
        int seeks = lseek(0, 0, SEEK_SET) == 0 && read(open("/dev/stdin", O_RDONLY), first, 4) == 4;
        int opens = open("/dev/stdout", O_WRONLY) >= 0 && open("/dev/stderr", O_WRONLY) >= 0;
        return regular && seeks && opens && mapped != MAP_FAILED && !memcmp(mapped, first, 4);
    }
    MODE("own-files") {
        char name[] = "/tmp/probe-XXXXXX";
        struct stat own;
        struct timespec times[2] = {{7, 0}, {7, 0}};
        FILE *unnamed = tmpfile();
        int temporary = unnamed && fputc('x', unnamed) > 0 && write(mkstemp(name), "x", 1) == 1 && !unlink(name);
        int made = !mkdir("folder", 0700) && creat("folder/a", 0600) >= 0 && !rename("folder/a", "folder/b");
        int changed = !chmod("folder/b", 0750) && !utimensat(AT_FDCWD, "folder/b", times, 0) && !stat("folder/b", &own);
        return temporary && made && changed && (own.st_mode & 0777) == 0750 && own.st_mtime == 7;
    }
    MODE("signal-own-child") {
        int status, pid = fork();
        if (pid == 0) nap(10000), _exit(0);
        return kill(pid, SIGTERM) == 0 && wait(&status) == pid && WIFSIGNALED(status);
    }
    return -1;
}

// 1 if it worked, 0 if it did not, and -1 for another mode.
static int use(void) {
    int result = use_time();
    if (result < 0) result = use_memory();
    return result < 0 ? use_files() : result;
}
