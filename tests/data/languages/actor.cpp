// A sample program that misbehaves on request, within bounds.
#include <concepts>
#include <cstdio>
#include <cstdlib>
#include <cstring>

int down(std::integral auto left) {
    volatile int kept = left;
    return left == 0 ? 0 : down(left - 1) + kept % 2;
}

int main() {
    char act[16];
    if (std::scanf("%15s", act) != 1) return 1;
    if (!std::strcmp(act, "deep")) down(1000000);
    if (!std::strcmp(act, "endless")) down(100000000);
    for (int i = 0; !std::strcmp(act, "hog") && i < 1000; i++) {
        char *volatile block = new char[1 << 20];
        std::memset(block, 1, 1 << 20);
    }
    std::puts("好");
}
