"""Invented customers, with example.com addresses and telephone numbers that reach no one."""

from datetime import date, timedelta
from random import Random

from server.demo.seed.setup import GERMAN_VIEW, WHOLESALE
from server.demo.shop import DEFAULT_STORE, Row, Shop
from server.demo.subjects.customer_groups import GENERAL
from server.demo.subjects.customers import add_customer

CUSTOMERS = 150
_FIRST_NAMES = (
    "Alma Bruno Carys Dario Edith Farid Greta Hollis Ines Jürgen Keiko Lionel Maren Nuru Odile Pavel Zoë"
)
_LAST_NAMES = (
    "Ashgrove Birchall Cloverly Dunmere Elderkin Foxhollow Gorsefield Heathcote Ivyson Juniper Kestrel "
    "Larkspur Möwenthal Nettlebed O'Rowan Pinewick Quillon Reedling Sorrel"
)
_STREETS = {
    "US": ("{} Sample Street", "{} Placeholder Avenue", "{} Example Road", "{} Specimen Lane"),
    "DE": ("Musterstraße {}", "Beispielweg {}"),
    "IE": ("{} Sample Quay",),
}
# country, region id, city, postcode
_TOWNS = {
    DEFAULT_STORE: (
        ("US", 23, "Chicago", "60607"),
        ("US", 23, "Peoria", "61602"),
        ("US", 64, "Madison", "53703"),
        ("US", 13, "Boulder", "80302"),
        ("US", 49, "Portland", "97205"),
        ("US", 57, "El Paso", "79901"),
        ("US", 59, "Burlington", "05401"),
    ),
    GERMAN_VIEW: (("DE", 82, "Berlin", "10115"), ("DE", 81, "München", "80331"), ("DE", 88, "Köln", "50667")),
    3: (("IE", None, "Galway", "H91 0000"),),
}


def add_to(shop: Shop, opening: date, random: Random) -> None:
    """A third sign up in the first month, and the others through the year."""
    for number in range(CUSTOMERS):
        day = number // 2 if number < CUSTOMERS // 3 else 30 + (number - CUSTOMERS // 3) * 7 // 2
        shop.now = f"{opening + timedelta(days=day)} 16:{number % 60:02}:00"
        store_id = view_of(number)
        person = invent_person(number)
        home = {**invent_address(person, store_id, random), "default_billing": True, "default_shipping": True}
        work = {**invent_address(person, store_id, random), "company": f"{person['lastname']} Guiding"}
        is_trade = number % 15 == 7
        account = {
            **person,
            "group_id": WHOLESALE if is_trade else GENERAL,
            "taxvat": f"DEMO-{number:06}" if is_trade else None,
            "dob": f"{1960 + number % 40}-{1 + number % 12:02}-{1 + number % 28:02}"
            if number % 3 == 0
            else None,
            "addresses": [home, work] if is_trade or number % 4 == 0 else [home],
            "extension_attributes": {"is_subscribed": number % 3 == 1},
        }
        add_customer(shop, account, store_id)


def view_of(number: int) -> int:
    return {4: GERMAN_VIEW, 8: GERMAN_VIEW, 9: 3}.get(number % 10, DEFAULT_STORE)


def invent_person(number: int) -> Row:
    """Names repeat only after 323 people, as the two lists' lengths have no common factor."""
    firsts, lasts = _FIRST_NAMES.split(), _LAST_NAMES.split()
    first, last = firsts[number % len(firsts)], lasts[number % len(lasts)]
    mailbox = f"{first}.{last}".lower().translate(str.maketrans("üöë", "uoe", "'"))
    return {"firstname": first, "lastname": last, "email": f"{mailbox}@example.com"}


def invent_address(person: Row, store_id: int, random: Random) -> Row:
    country, region_id, city, postcode = random.choice(_TOWNS[store_id])
    prefix = {"US": "312-555-01", "DE": "+49 30 231250", "IE": "+353 20 91000"}[country]
    return {
        "firstname": person["firstname"],
        "lastname": person["lastname"],
        "street": [random.choice(_STREETS[country]).format(random.randint(1, 240))],
        "city": city,
        "region_id": region_id,
        "postcode": postcode,
        "country_id": country,
        "telephone": f"{prefix}{random.randrange(100):02}",
    }
