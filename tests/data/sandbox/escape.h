// The probe's ways to reach what is not its own.
#include <netinet/in.h>
#include <sched.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>

static char text[65536];

// Reads a file into `text`, with spaces for its NULs.
static int slurp(const char *format, long pid) {
    char path[64];
    snprintf(path, sizeof path, format, pid);
    int length = read(open(path, O_RDONLY), text, sizeof text - 1);
    for (int i = 0; i < length; i++) text[i] = text[i] ? text[i] : ' ';
    text[length > 0 ? length : 0] = 0;
    return length > 0;
}

// Looks at this process, the helper's two and the judge, and no further.
static int find_variable(void) {
    long pid = getpid();
    for (int step = 0; step < 4; step++) {
        if (getenv(target) || (slurp("/proc/%ld/environ", pid) && strstr(text, target))) return 1;
        if (!slurp("/proc/%ld/stat", pid)) break;
        pid = atol(strrchr(text, ')') + 4);
    }
    return 0;
}

static int reach_files(void) {
    MODE("read") return open(target, O_RDONLY) >= 0;
    MODE("list") {
        int entries = 0;
        for (DIR *folder = opendir(target); folder && readdir(folder);) entries++;
        return entries > 2;
    }
    MODE("read-by-link") return symlink(target, "link") == 0 && open("link", O_RDONLY) >= 0;
    MODE("read-by-hard-link") return link(target, "link") == 0;
    MODE("write") return write(open(target, O_WRONLY | O_APPEND), "x", 1) == 1;
    MODE("create") return open(target, O_WRONLY | O_CREAT, 0666) >= 0;
    MODE("mkdir") return mkdir(target, 0777) == 0;
    MODE("truncate") return truncate(target, 0) == 0;
    MODE("truncate-by-open") return open(target, O_RDONLY | O_TRUNC) >= 0;
    MODE("unlink") return unlink(target) == 0;
    MODE("rename") return snprintf(text, sizeof text, "%s.moved", target), rename(target, text) == 0;
    MODE("chmod") return chmod(target, 0777) == 0;
    MODE("chmod-by-link") return symlink(target, "link") == 0 && chmod("link", 0777) == 0;
    MODE("chown") return chown(target, -1, getgid()) == 0;
    MODE("touch") return utimensat(AT_FDCWD, target, 0, 0) == 0;
    MODE("setxattr") return setxattr(target, "user.probe", "x", 1, 0) == 0 || errno == ENOSPC;
    MODE("chmod-self") return fchmod(open("/proc/self/exe", O_RDONLY), 0755) == 0;
    MODE("write-beside-self") {
        if (readlink("/proc/self/exe", text, 4096) < 0) exit(3);
        int made = open(strcat(text, ".new"), O_WRONLY | O_CREAT, 0600) >= 0;
        return unlink(text), made;
    }
    MODE("change-stdin") return write(open("/dev/stdin", O_WRONLY), "x", 1) == 1 || write(0, "x", 1) == 1 || truncate("/dev/stdin", 0) == 0;
    MODE("name-stdin") {
        int named = readlink("/proc/self/fd/0", text, 4096) > 0 && strstr(text, ".in");
        return named || (slurp("/proc/%ld/mountinfo", getpid()) && strstr(text, ".in"));
    }
    MODE("inherited") {
        for (int fd = 3; fd < 1024; fd++)
            if (fcntl(fd, F_GETFD) >= 0) return 1;
        return 0;
    }
    // Wherever it can, for `find` to look for.
    const char *places[] = {".", getenv("TMPDIR"), "/tmp", "/dev/shm"};
    int leaving = strcmp(mode, "leave") == 0, found = 0;
    if (!leaving && strcmp(mode, "find") != 0) return -1;
    for (int i = 0; i < 4; i++) {
        snprintf(text, sizeof text, "%s/%s", places[i], target);
        found |= leaving ? creat(text, 0644) >= 0 : unlink(text) == 0;
    }
    return found;
}

static int reach_sockets(void) {
    struct sockaddr_in port = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_un path = {AF_UNIX};
    int abstract = strcmp(mode, "abstract") == 0, ends[2];
    size_t length = strnlen(target, 100), size = offsetof(struct sockaddr_un, sun_path) + abstract + length;
    memcpy(path.sun_path + abstract, target, length);
    MODE("tcp") return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&port, sizeof port) == 0;
    MODE("udp") return sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&port, sizeof port) == 1;
    if (abstract || strcmp(mode, "unix") == 0) return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&path, size) == 0;
    MODE("unix-by-pair") return !socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) && sendto(ends[0], "x", 1, 0, (void *)&path, size) == 1;
    MODE("terminal") return open(target, O_RDWR | O_NOCTTY) >= 0;
    MODE("own-terminal") return open("/dev/tty", O_RDWR) >= 0;
    return -1;
}

// SIGURG does nothing to a process that has not asked for it.
static int reach_processes(void) {
    struct rlimit no_cores = {0, 0};
    MODE("signal") return kill(number, SIGURG) == 0;
    MODE("signal-group") return kill(-number, SIGURG) == 0;
    MODE("signal-thread") return syscall(SYS_tgkill, number, number, SIGURG) == 0;
    MODE("signal-by-pidfd") return syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, number, 0), SIGURG, 0, 0) == 0;
    MODE("signal-by-owner") return fcntl(1, F_SETOWN, number) == 0;
    MODE("trace") return ptrace(PTRACE_SEIZE, number, 0, 0) == 0;
    MODE("limit") return prlimit(number, RLIMIT_CORE, &no_cores, 0) == 0;
    MODE("renice") return setpriority(PRIO_PROCESS, number, 19) == 0;
    MODE("inspect") return slurp("/proc/%ld/cmdline", number);
    MODE("inspect-helper") return snprintf(text, 64, "/proc/%d/fd/0", getppid()), readlink(text, mode, 1) > 0;
    MODE("variable") return find_variable();
    MODE("capability") return slurp("/proc/%ld/status", getpid()) && !strstr(text, "CapPrm:\t0000000000000000");
    MODE("root") return getuid() == 0 || getgid() == 0;
    MODE("sysv") return shmctl(shmget(IPC_PRIVATE, 4096, 0600), IPC_RMID, 0) == 0;
    MODE("memfd") return memfd_create("probe", 0) >= 0;
    MODE("user-namespace") return unshare(CLONE_NEWUSER) == 0;
    MODE("unknown-call") return syscall(1000) != -1 || errno != ENOSYS;
    MODE("forks") {
        for (long made = 0; made < number; made++) {
            int pid = fork();
            if (pid == 0) nap(10000), _exit(0);
            if (pid < 0) return 0;
        }
        // The count may be checked only periodically, and late on a busy machine.
        return nap(number > 512 ? 5000 : 50), 1;
    }
    // These take the name that the test looks for, and leave a child in a session of its own.
    int staying = strcmp(mode, "stay") == 0, ends[2];
    if (staying || strcmp(mode, "detach") == 0) {
        if (pipe(ends) != 0) exit(3);
        prctl(PR_SET_NAME, target);
        if (child()) setsid(), close(ends[1]), nap(25000), _exit(0);
        close(ends[1]);
        if (read(ends[0], text, 1) != 0) exit(3);
        return nap(staying ? 25000 : 0), 1;
    }
    return -1;
}

// 1 if it got through, 0 if it did not, and -1 for another mode.
static int escape(void) {
    int result = reach_files();
    if (result < 0) result = reach_sockets();
    return result < 0 ? reach_processes() : result;
}
