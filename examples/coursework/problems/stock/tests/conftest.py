import pytest
from stock import Stock


@pytest.fixture
def shop():
    shop = Stock()
    shop.add("tea", 10)
    return shop
