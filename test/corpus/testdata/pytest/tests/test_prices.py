import pytest

from shop import prices


def test_total(basket):
    assert prices.total(basket["items"]) == basket["total"]


@pytest.mark.parametrize("percent, want", [(0, 200), (25, 150)])
def test_discount(percent, want):
    assert prices.discounted(200, percent) == want


def test_discount_has_a_limit():
    with pytest.raises(ValueError):
        prices.discounted(200, 101)
