import pytest


@pytest.mark.parametrize(("item", "amount"), [("tea", 11), ("coffee", 1)])
def test_selling_too_many(shop, item, amount):
    with pytest.raises(ValueError):
        shop.sell(item, amount)
    assert shop.count("tea") == 10


def test_a_quoted_name(shop):
    shop.deliver("tuesday.csv")
    assert shop.count("beans, dried") == 7
