import pytest
from starter import mean


@pytest.mark.parametrize(("xs", "expected"), [([-3, 3], 0), ([-1, -2], -1.5)])
def test_negative(xs, expected):
    assert mean(xs) == pytest.approx(expected)


def test_empty():
    with pytest.raises(ValueError):
        mean([])
