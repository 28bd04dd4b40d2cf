"""Prices, in cents."""


def total(items):
    return sum(item["price"] * item["count"] for item in items)


def discounted(price, percent):
    if percent > 100:
        raise ValueError("more than the price")
    return price - price * percent // 100


def label(price):
    return f"{price // 100}.{price % 100:02d} EUR"
