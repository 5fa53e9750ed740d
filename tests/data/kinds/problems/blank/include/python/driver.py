def double(n: int) -> int:
    @SOLUTION@
    return n


print(double(int(input())))
