def mean(xs):
    if not xs:
        raise ValueError("an empty list has no mean")
    return sum(xs) / len(xs)
