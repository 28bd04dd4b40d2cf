import pytest

import shop
from shop import prices


@pytest.mark.skipif(shop.CURRENCY != "EUR", reason="only for euros")
def test_label():
    assert prices.label(105) == "1.05 EUR"
