"""The maze by breadth-first search from the goal, which finds a shortest path."""

import sys
from collections import deque

Cell = tuple[int, int]


def main() -> None:
    first, second, *grid = sys.stdin.read().split()
    rows, columns = int(first), int(second)
    towards_goal: dict[Cell, Cell] = {}
    goal = (rows - 1, columns - 1)
    queue: deque[Cell] = deque()
    if grid[-1][-1] == "0":
        towards_goal[goal] = goal
        queue.append(goal)
    while queue:
        row, column = here = queue.popleft()
        for r, c in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
            inside = 0 <= r < rows and 0 <= c < columns
            if inside and grid[r][c] == "0" and (r, c) not in towards_goal:
                towards_goal[r, c] = here
                queue.append((r, c))
    if (0, 0) not in towards_goal:
        print(-1)
        return
    path = [(0, 0)]
    while path[-1] != goal:
        path.append(towards_goal[path[-1]])
    print(len(path))
    for row, column in path:
        print(row + 1, column + 1)


main()
