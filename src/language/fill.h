#ifndef JUDGE_FILL
/* Gives variables that have no value the one that the file .judge-fill asks for. This includes no
   header and is plain C90, so that it changes nothing else and builds under a course's flags. */
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#define JUDGE_QUOTE(word) #word
#define JUDGE_SYMBOL(prefix, name) __asm__(JUDGE_QUOTE(prefix) name)
void *judge_open(const char *, const char *) JUDGE_SYMBOL(__USER_LABEL_PREFIX__, "fopen");
int judge_scan(void *, const char *, ...) JUDGE_SYMBOL(__USER_LABEL_PREFIX__, "fscanf");
int judge_close(void *) JUDGE_SYMBOL(__USER_LABEL_PREFIX__, "fclose");

static void *judge_fill(void *start, __SIZE_TYPE__ size, __SIZE_TYPE__ each, int kind, int index) {
    static int is_read, usual, other, from, to;
    char *at = (char *)start, *end = at + size;
    int value;
    if (!is_read) {
        void *file = judge_open(".judge-fill", "r");
        if (file) {
            judge_scan(file, "%d %d %d %d", &usual, &other, &from, &to);
            judge_close(file);
        }
        is_read = 1;
    }
    value = from <= index && index < to ? other : usual;
    /* The kinds are those of __builtin_classify_type: 1 is an integer, and 8 a real number. */
    for (; at < end; at += each) {
        if (kind == 8 && each == sizeof(float)) *(float *)(void *)at = (float)value;
        else if (kind == 8 && each == sizeof(double)) *(double *)(void *)at = value;
        else if (kind == 1 && each == sizeof(int)) *(int *)(void *)at = value;
        else if (kind == 1 && each == sizeof(long)) *(long *)(void *)at = value;
        else __builtin_memset(at, value, each);
    }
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
