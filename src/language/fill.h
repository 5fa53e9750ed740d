#ifndef JUDGE_FILL
/* Gives variables that have no value the one that the file .judge-fill asks for. This includes no
   header and is plain C90, so that it changes nothing else and builds under a course's flags. */
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#define JUDGE_QUOTE(word) #word
#define JUDGE_SYMBOL(prefix, name) __asm__(JUDGE_QUOTE(prefix) name)
void *judge_open(const char *, const char *) JUDGE_SYMBOL(__USER_LABEL_PREFIX__, "fopen");
int judge_scan(void *, const char *, ...) JUDGE_SYMBOL(__USER_LABEL_PREFIX__, "fscanf");

/* A program with another bug, such as a missing argument or `return`, reads what was last left in a
   register or on the stack. So each step here is done again with constants, and leaves no trace of
   the value. For the same reason, the file's buffer is never freed. */
static int judge_asked[2][4];

__attribute__((constructor)) static void judge_read(void) {
    void *file = judge_open(".judge-fill", "r");
    int line;
    for (line = 0; file && line < 2; line++) {
        int *to = judge_asked[line];
        judge_scan(file, "%d %d %d %d", to, to + 1, to + 2, to + 3);
    }
}

/* The kinds are those of __builtin_classify_type: 1 is an integer, and 8 a real number. */
static void judge_set(char *at, __SIZE_TYPE__ size, __SIZE_TYPE__ each, int kind, const int *asked) {
    __SIZE_TYPE__ done;
    for (done = 0; done < size; done += each) {
        void *to = at + done;
        if (kind == 8 && each == sizeof(float)) *(volatile float *)to = (float)*asked;
        else if (kind == 8 && each == sizeof(double)) *(volatile double *)to = *asked;
        else if (kind == 1 && each == sizeof(int)) *(volatile int *)to = *asked;
        else if (kind == 1 && each == sizeof(long)) *(volatile long *)to = *asked;
        else {
            *(volatile char *)to = (char)*asked;
            each = 1;
            kind = 0;
        }
    }
}

static void *judge_fill(void *start, __SIZE_TYPE__ size, __SIZE_TYPE__ each, int kind, int index) {
    static void (*volatile set)(char *, __SIZE_TYPE__, __SIZE_TYPE__, int, const int *) = judge_set;
    static double spare;
    const int *asked = judge_asked[0];
    set((char *)start, size, each, kind, asked + (asked[2] <= index && index < asked[3]));
    set((char *)&spare, sizeof spare, each, kind, judge_asked[1]);
    return start;
}

#ifdef __cplusplus
#define JUDGE_IS_PLAIN(element) __is_trivial(__typeof__(element))
#else
#define JUDGE_IS_PLAIN(element) 1
#endif
/* As one more declarator, this may stand wherever the variable's own does. */
#define JUDGE_FILL(name, element, index) \
    , *judge_##index = (__typeof__(judge_##index))judge_fill((void *)&name, \
        JUDGE_IS_PLAIN(element) ? sizeof name : 0, sizeof element, \
        __builtin_classify_type(element), index)
#endif
