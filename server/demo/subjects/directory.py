"""Countries, regions and currencies. Region ids are those of every Magento installation."""

from server.demo.money import SYMBOLS
from server.demo.rest.errors import NotFound
from server.demo.rest.routes import ANONYMOUS, Call, route
from server.demo.shop import BASE_CURRENCY, Row, visible

COUNTRIES = {
    "DE": ("DEU", "Germany"),
    "GB": ("GBR", "United Kingdom"),
    "IE": ("IRL", "Ireland"),
    "NL": ("NLD", "Netherlands"),
    "US": ("USA", "United States"),
}
_REGION_LISTS = {
    "US": """1 AL Alabama, 2 AK Alaska, 4 AZ Arizona, 5 AR Arkansas, 12 CA California, 13 CO Colorado,
        14 CT Connecticut, 15 DE Delaware, 16 DC District of Columbia, 18 FL Florida, 19 GA Georgia,
        21 HI Hawaii, 22 ID Idaho, 23 IL Illinois, 24 IN Indiana, 25 IA Iowa, 26 KS Kansas, 27 KY Kentucky,
        28 LA Louisiana, 29 ME Maine, 31 MD Maryland, 32 MA Massachusetts, 33 MI Michigan, 34 MN Minnesota,
        35 MS Mississippi, 36 MO Missouri, 37 MT Montana, 38 NE Nebraska, 39 NV Nevada, 40 NH New Hampshire,
        41 NJ New Jersey, 42 NM New Mexico, 43 NY New York, 44 NC North Carolina, 45 ND North Dakota,
        47 OH Ohio, 48 OK Oklahoma, 49 OR Oregon, 51 PA Pennsylvania, 53 RI Rhode Island,
        54 SC South Carolina, 55 SD South Dakota, 56 TN Tennessee, 57 TX Texas, 58 UT Utah, 59 VT Vermont,
        61 VA Virginia, 62 WA Washington, 63 WV West Virginia, 64 WI Wisconsin, 65 WY Wyoming""",
    "DE": """80 BAW Baden-Württemberg, 81 BAY Bayern, 82 BER Berlin, 83 BRG Brandenburg, 84 BRE Bremen,
        85 HAM Hamburg, 86 HES Hessen, 87 MEC Mecklenburg-Vorpommern, 79 NDS Niedersachsen,
        88 NRW Nordrhein-Westfalen, 89 RHE Rheinland-Pfalz, 90 SAR Saarland, 91 SAS Sachsen,
        92 SAC Sachsen-Anhalt, 93 SCN Schleswig-Holstein, 94 THE Thüringen""",
}
REGIONS: dict[int, Row] = {
    int(region_id): {"id": region_id, "code": code, "name": name, "_country": country}
    for country, listed in _REGION_LISTS.items()
    for region_id, code, name in (entry.split(maxsplit=2) for entry in listed.split(","))
}


def region_fields(address: Row) -> Row:
    """The three region fields of a cart's or order's address, from whichever of them it has."""
    region = REGIONS.get(address.get("region_id") or 0)
    if region is None and (named := address.get("region_code") or address.get("region")):
        candidates = (each for each in REGIONS.values() if each["_country"] == address.get("country_id"))
        region = next((each for each in candidates if named in (each["code"], each["name"])), None)
    if region is None:
        return {"region": address.get("region"), "region_code": address.get("region"), "region_id": None}
    return {"region": region["name"], "region_code": region["code"], "region_id": int(region["id"])}


@route("GET", "directory/countries", ANONYMOUS)
def list_countries(call: Call) -> list[Row]:
    return [_country(code) for code in COUNTRIES]


@route("GET", "directory/countries/:countryId", ANONYMOUS)
def get_country(call: Call) -> Row:
    code = call.arg("countryId", str)
    if code not in COUNTRIES:
        raise NotFound("The country isn't available.")
    return _country(code)


@route("GET", "directory/currency", ANONYMOUS)
def get_currency(call: Call) -> Row:
    shown = call.shop.views[call.store_id]["_currency"]
    available = sorted({BASE_CURRENCY, shown})
    return {
        "base_currency_code": BASE_CURRENCY,
        "base_currency_symbol": SYMBOLS[BASE_CURRENCY],
        "default_display_currency_code": shown,
        "default_display_currency_symbol": SYMBOLS[shown],
        "available_currency_codes": available,
        "exchange_rates": [
            {"currency_to": code, "rate": call.shop.currency_rates[code]} for code in available
        ],
    }


def _country(code: str) -> Row:
    long_code, name = COUNTRIES[code]
    regions = [visible(region) for region in REGIONS.values() if region["_country"] == code]
    return visible(
        {
            "id": code,
            "two_letter_abbreviation": code,
            "three_letter_abbreviation": long_code,
            "full_name_locale": name,
            "full_name_english": name,
            "available_regions": regions or None,
        }
    )
