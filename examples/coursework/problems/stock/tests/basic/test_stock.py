import pytest


def test_an_unknown_item(shop):
    assert shop.count("coffee") == 0


@pytest.mark.parametrize(("sold", "left"), [(1, 9), (10, 0)])
def test_selling(shop, sold, left):
    shop.sell("tea", sold)
    assert shop.count("tea") == left


def test_a_delivery(shop):
    shop.deliver("monday.csv")
    assert (shop.count("tea"), shop.count("rice")) == (15, 20)
