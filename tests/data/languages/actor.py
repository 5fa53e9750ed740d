"""A sample program that misbehaves on request, within bounds."""


def down(left: int) -> int:
    return 0 if left == 0 else down(left - 1) + 1


act = input()
if act == "endless":
    down(100_000_000)
if act == "hog":
    kept = [b"x" * (1 << 20) for _ in range(1000)]
if act == "refused":
    bytearray(1 << 60)
if act == "flood":
    for _ in range(10_000_000):
        print("好")
print("好")
