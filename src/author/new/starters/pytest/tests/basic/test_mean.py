import pytest
from starter import mean


def test_one_number():
    assert mean([4]) == 4


def test_fraction():
    assert mean([1, 2]) == pytest.approx(1.5)
