import pytest

from server.console.rendering import area_name


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("rma", "RMA"),
        ("update_cms_page", "Update CMS page"),
        ("customer_notified", "Customer notified"),
        ("ops", "Operations"),
    ],
)
def test_a_name_is_put_in_words_with_its_acronyms_in_capitals(name, shown):
    assert area_name(name) == shown
