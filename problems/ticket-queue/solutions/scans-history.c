/* Too slow: works out what a person holds by reading the whole history at each return. */
#include <stdio.h>
#include <string.h>

typedef struct {
    char name[21];
    int count;
} Request;

static Request queue[50000];
static int front, back, left;

static struct {
    const char *verb;
    Request request;
} history[50000];
static int entries;

static void record(const char *verb, Request request) {
    history[entries].verb = verb;
    history[entries++].request = request;
}

static long long total(const char *name, const char *verb) {
    long long sum = 0;
    for (int i = 0; i < entries; i++)
        if (!strcmp(history[i].request.name, name) && !strcmp(history[i].verb, verb))
            sum += history[i].request.count;
    return sum;
}

static void serve(Request request) {
    left -= request.count;
    record("gets", request);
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
        } else if (total(event.name, "gets") - total(event.name, "returns") < event.count) {
            printf("%s cannot return %d\n", event.name, event.count);
        } else {
            record("returns", event);
            left += event.count;
            printf("%s returns %d\n", event.name, event.count);
            while (front < back && queue[front].count <= left) serve(queue[front++]);
        }
    }
    printf("left %d waiting %d\n", left, back - front);
    return 0;
}
