#include <cstdio>

int main() {
    int items = 0, total = 0;
    for (int price; std::scanf("%d", &price) == 1; items++) total += price;
    std::printf("Thank you!\nItems: %d\n-----\nTotal: %d cents\n", items, total);
}
