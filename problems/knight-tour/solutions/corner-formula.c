/* Wrong: the formula is for a board without edges. From a corner, the diagonal
 * neighbour (a1 b2) takes 4 moves, not 2. */
#include <stdio.h>
#include <stdlib.h>

static int fewest(int far, int near) {
    if (far < near) return fewest(near, far);
    if (far == 1 && near == 0) return 3;
    if (far == 2 && near == 2) return 4;
    int by_length = (far + 1) / 2, by_sum = (far + near + 2) / 3;
    int moves = by_length > by_sum ? by_length : by_sum;
    return moves + (moves + far + near) % 2;
}

int main(void) {
    char from[3], to[3];
    while (scanf("%2s %2s", from, to) == 2)
        printf("%d\n", fewest(abs(from[0] - to[0]), abs(from[1] - to[1])));
    return 0;
}
