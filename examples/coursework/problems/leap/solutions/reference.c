#include <stdio.h>

int main(void) {
    int year;
    printf("Year? ");
    if (scanf("%d", &year) != 1) return 1;
    int is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    printf("The year %d is %sa leap year.\n", year, is_leap ? "" : "not ");
    return 0;
}
