"""The extension's REST routes, and the companion's for what they lack."""

from dataclasses import dataclass, replace

from server.magento.request import Method, Route
from server.tools.returns import EXTENSION

MANAGE = EXTENSION.resource("rma_manage")

RETURNS = Route("GET", "rma/search", MANAGE)
CREATE = Route("POST", "rma", MANAGE, answer_field="entity_id")
SAVE = Route("PUT", "rma/{id}", MANAGE, answer_field="entity_id")
DELETE = Route("DELETE", "rma/{id}", MANAGE)
LINES = Route("GET", "rma/{id}/items", MANAGE)
SAVE_LINE = Route("POST", "rma/{id}/items", MANAGE, answer_field="entity_id")
COMMENTS = Route("GET", "rma/{id}/comments", MANAGE)
ADD_COMMENT = Route("POST", "rma/{id}/comments", MANAGE, answer_field="entity_id")


def _companions(method: Method, path: str, needs: str | None = MANAGE) -> Route:
    """webapi.xml cannot say "the resource of whichever module is installed", so the service asks for it."""
    return Route(method, f"storehand/{path}", "Magento_Backend::admin", finer_resource=needs)


SETUP = _companions("GET", "returns/setup", None)  # each list needs `rma_manage` or its own resource
OPEN = _companions("POST", "returns")
ATTACHMENTS = _companions("GET", "returns/{id}/attachments")
DELETE_ATTACHMENT = _companions("DELETE", "returns/{id}/attachments/{attachment}")


@dataclass(frozen=True)
class Table:
    """One of the four lists that a return's fields are chosen from."""

    name: str
    plural: str

    @property
    def noun(self) -> str:
        return self.name.replace("_", " ")

    @property
    def right(self) -> str:
        return EXTENSION.resource(f"rma_{self.name}")

    @property
    def search(self) -> Route:
        return self._route("GET", "/search")

    @property
    def create(self) -> Route:
        return replace(self._route("POST"), answer_field="entity_id")

    @property
    def save(self) -> Route:
        return self._route("PUT", "/{id}")

    @property
    def delete(self) -> Route:
        return self._route("DELETE", "/{id}")

    def _route(self, method: Method, tail: str = "") -> Route:
        return Route(method, f"rma/{self.name.replace('_', '-')}{tail}", self.right)


STATUS = Table("status", "statuses")
REASON = Table("reason", "reasons")
RESOLUTION_TYPE = Table("resolution_type", "resolution_types")
CONDITION = Table("item_condition", "item_conditions")
OF_A_RETURN = (STATUS, REASON, RESOLUTION_TYPE)  # each is a column `<name>_id`
TABLES = (*OF_A_RETURN, CONDITION)
