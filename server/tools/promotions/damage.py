"""What a save through REST would do to conditions that REST does not show in full."""

from server.errors import ToolError
from server.magento.criteria import Criteria, containing
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import promotions
from server.tools.promotions import nodes
from server.tools.promotions.fields import TREES

_COLUMNS = {nodes.CART_TREE: "conditions_serialized", nodes.ITEM_TREE: "actions_serialized"}


async def has_hidden_scope(store: StoreReader, rule: Record, field: str) -> bool:
    """No answer shows "Parent only" or "Children only", but a search can look into the stored JSON."""
    if not any(nodes.kind_of(each) == nodes.ITEM_TEST for each in nodes.walk(nodes.tree_of(rule, field))):
        return False
    scoped = (containing(_COLUMNS[field], f'"attribute_scope":"{each}"') for each in ("parent", "children"))
    criteria = Criteria(fields="rule_id").where("rule_id", rule["rule_id"]).where_any(scoped)
    return (await store.search(promotions.RULES, criteria, 1)).total > 0


async def why_locked(store: StoreReader, rule: Record, field: str) -> str | None:
    """Why this tree could be neither sent back nor restored by an undo."""
    if foreign := _foreign_types(rule, field):
        return f"an extension's condition ({foreign[0]}), whose own settings REST does not show"
    if await has_hidden_scope(store, rule, field):
        return "a condition that is for 'Parent only' or 'Children only', which REST neither shows nor keeps"
    return None


async def check_edit(store: StoreReader, rule: Record, body: Record) -> list[str]:
    """Refuses an edit that would damage the rule. Switching it off is never refused, only warned of."""
    for name, field in TREES.items():
        if field in body and (why := await why_locked(store, rule, field)):
            raise ToolError(
                f"The rule's `{name}` include {why}. Change them in Magento's admin panel. Its other fields "
                "can be changed here."
            )
    types = [each for field in nodes.ROOTS for each in _foreign_types(rule, field)]
    orphan = next((each for each in types if not _is_installed(each, store.model)), None)
    if orphan is None or not body:
        return []
    loss = f"Any save may drop the condition {orphan}, since its module is not enabled."
    if body != {"is_active": False}:
        raise ToolError(f"{loss} Enable the module, or make a new rule. This one can still be switched off.")
    return [f"{loss} An undo does not bring it back."]


def _foreign_types(rule: Record, field: str) -> list[str]:
    kinds = map(nodes.kind_of, nodes.walk(nodes.tree_of(rule, field)))
    return [each for each in kinds if each not in nodes.OWN_TYPES]


def _is_installed(kind: str, model: StoreModel) -> bool:
    return "_".join(kind.lstrip("\\").split("\\")[:2]) in model.modules
