"""The demo store's tables are utf8mb3, as Magento's are up to 2.4.7."""

from server.demo.rest.errors import MagentoError


def refuse_emoji(*texts: str) -> None:
    if found := next((each for each in "".join(texts) if each > "\uffff"), None):
        raise MagentoError(
            "This store's database cannot keep an emoji. Leave it out, or in HTML write it as %1.",
            f"&#{ord(found)};",
        )
