/* Wrong: serves the last in the queue first. */
#include <stdio.h>
#include <string.h>

typedef struct {
    char name[21];
    int count;
} Request;

static Request queue[50000];
static int front, back, left;

static int *held(const char *name) {
    enum { SLOTS = 100003 };
    static Request people[SLOTS];
    unsigned slot = 0;
    for (const char *c = name; *c; c++) slot = (slot * 7919 + *c) % SLOTS;
    while (people[slot].name[0] && strcmp(people[slot].name, name)) slot = (slot + 1) % SLOTS;
    strcpy(people[slot].name, name);
    return &people[slot].count;
}

static void serve(Request request) {
    left -= request.count;
    *held(request.name) += request.count;
    printf("%s gets %d\n", request.name, request.count);
}

int main(void) {
    int events;
    char action[7];
    Request event;
    if (scanf("%d %d", &left, &events) != 2) return 1;
    while (events-- && scanf("%6s %20s %d", action, event.name, &event.count) == 3) {
        if (action[0] == 'B' && front == back && event.count <= left) {
            serve(event);
        } else if (action[0] == 'B') {
            queue[back++] = event;
            printf("%s waits\n", event.name);
        } else if (*held(event.name) < event.count) {
            printf("%s cannot return %d\n", event.name, event.count);
        } else {
            *held(event.name) -= event.count;
            left += event.count;
            printf("%s returns %d\n", event.name, event.count);
            while (front < back && queue[back - 1].count <= left) serve(queue[--back]);
        }
    }
    printf("left %d waiting %d\n", left, back - front);
    return 0;
}
