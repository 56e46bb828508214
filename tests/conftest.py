from hypothesis import settings

pytest_plugins = [
    "tests.support.postgres",
    "tests.support.stores",
    "tests.support.server",
    "tests.support.shop",
    "tests.support.goods",
    "tests.support.merchandise",
    "tests.support.shelves",
    "tests.support.till",
    "tests.support.browser",
    "tests.support.figures",
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
