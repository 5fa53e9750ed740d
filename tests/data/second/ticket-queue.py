"""The ticket queue by running totals: a request is served once supply reaches its total."""

import sys
from bisect import bisect_right
from collections import Counter


def main() -> None:
    supply = int(input().split()[0])  # The tickets on sale, and all that were ever returned.
    requests: list[tuple[str, int]] = []
    demand = [0]  # demand[i] is the sum of the first i requests.
    held: Counter[str] = Counter()
    served = 0
    for line in sys.stdin:
        action, name, digits = line.split()
        count = int(digits)
        if action == "BOOK":
            requests.append((name, count))
            demand.append(demand[-1] + count)
            if demand[-1] > supply:
                print(name, "waits")
        elif held[name] < count:
            print(name, "cannot return", count)
        else:
            held[name] -= count
            supply += count
            print(name, "returns", count)
        reached = bisect_right(demand, supply) - 1
        for name, count in requests[served:reached]:
            held[name] += count
            print(name, "gets", count)
        served = reached
    print("left", supply - demand[served], "waiting", len(requests) - served)


main()
