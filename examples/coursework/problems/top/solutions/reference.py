from __future__ import annotations


def top_k(items: list[int], k: int) -> list[int]:
    if k > len(items):
        raise ValueError("too few items")
    rest, largest = list(items), []
    for _ in range(k):
        largest.append(max(rest))
        rest.remove(largest[-1])
    return largest
