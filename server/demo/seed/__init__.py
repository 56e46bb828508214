"""Fernhollow Outfitters, an invented shop. The same day always gives the same shop."""

from datetime import date, timedelta
from random import Random

from server.demo.seed import attributes, catalogue, content, history, people, promotions, setup
from server.demo.shop import Shop

DAYS_IN_BUSINESS = 400


def empty_shop(now: str, *, multi_source: bool = True) -> Shop:
    """The shop's set-up, with no categories, products, customers or orders."""
    shop = Shop(now=now, multi_source=multi_source)
    setup.add_to(shop)
    attributes.add_to(shop)
    return shop


def invent_shop(today: date, *, orders: int, multi_source: bool) -> Shop:
    opening = today - timedelta(days=DAYS_IN_BUSINESS)
    shop = empty_shop(f"{opening} 15:00:00", multi_source=multi_source)
    promotions.add_to(shop)
    content.add_to(shop)
    catalogue.add_to(shop, today)
    people.add_to(shop, opening, Random(1))
    history.add_to(shop, today, orders, Random(2))
    catalogue.count_stock(shop, Random(3))
    shop.outbox.clear()
    shop.gateway.clear()
    return shop
