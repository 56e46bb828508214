"""The facts of a route that our table lacks: as the companion reports them, or at their most cautious."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from server.abilities.exposure import overrides
from server.abilities.rest.facts import Facts, stock_facts
from server.abilities.rest.requests import path_names
from server.access.patterns import matches
from server.access.roles import EVERYTHING
from server.field_names import snake_case
from server.magento.companion import Service
from server.magento.model import StoreModel
from server.magento.swagger import Operation
from server.settings import Settings

EXTENSIONS_AREA = "platform"

_ABOUT_MONEY = re.compile(
    r"(^|_)(refund|capture|void|charge|pay|payment|payout|invoice|credit(memo)?|balance|gift_?card|reward)s?"
    r"(_|$)|_order$"
)
_BY_PARAMETER = re.compile(r"\{([^}]*)\}")
_SERVICE_CLASS = re.compile(r"(\w+)\\(\w+)\\(?:\w+\\)*(\w+?)(?:Interface)?", re.ASCII)
_LONGEST_NAME = 200


def extension_facts(
    operations: Sequence[Operation], model: StoreModel, settings: Settings
) -> dict[str, Facts]:
    """By route. The routes of one ability share their facts."""
    guesser = _Guesser(model.modules)
    facts = {each.key: guesser.facts(each) for each in operations}
    taken = {each.name for each in (*stock_facts().values(), *facts.values())}
    by_name = defaultdict(list)
    for operation in operations:
        if service := model.services.get(operation.key):
            by_name[_true_name(service)].append(operation)
    stock_names = {each.name for each in stock_facts().values()}
    for name, routes in by_name.items():
        # A second route to a stock method would be a way around all that our table says of that method.
        if name is None or name in stock_names:
            continue
        for each in routes:
            facts[each.key] = _with_its_rights(facts[each.key], model.services[each.key], name)
        own = [facts[each.key] for each in routes]
        if name not in taken and _are_one(routes, model) and not _would_slip_an_override(own, name, settings):
            facts |= dict.fromkeys((each.key for each in routes), _joined(own, name))
    return facts


def _true_name(service: Service) -> str | None:
    """`Acme\\Notes\\Api\\NoteRepositoryInterface::getById` is `acme_notes.note_repository.get_by_id`."""
    if not (parts := _SERVICE_CLASS.fullmatch(service.interface)):
        return None
    vendor, module, interface = parts.groups()
    prefix = module if vendor == "Magento" else f"{vendor}_{module}"
    name = ".".join(map(snake_case, (prefix, interface, service.method)))
    return name if len(name) <= _LONGEST_NAME else None


def _with_its_rights(guess: Facts, service: Service, name: str) -> Facts:
    return replace(
        guess,
        module="_".join(service.interface.split("\\")[:2]),
        resources=[each for each in service.resources if each != "anonymous"],
        panel_rights=(),
        moves_money=guess.moves_money or bool(_ABOUT_MONEY.search(name.partition(".")[2].replace(".", "_"))),
    )


def _are_one(routes: Sequence[Operation], model: StoreModel) -> bool:
    """As a save's POST and PUT are: alike in service and kind, and told apart by their paths' ids."""
    kinds = {"POST" if each.method == "PUT" else each.method for each in routes}
    services = {model.services[each.key].model_dump_json() for each in routes}
    return len(kinds) == len(services) == 1 and len({len(path_names(each)) for each in routes}) == len(routes)


def _would_slip_an_override(guesses: Sequence[Facts], name: str, settings: Settings) -> bool:
    """Installing the companion must not undo what the operator said of an ability under its other name."""
    return any(
        matches(guess.name, patterns) and not matches(name, patterns)
        for patterns in overrides(settings).values()
        for guess in guesses
    )


def _joined(facts: Sequence[Facts], name: str) -> Facts:
    return replace(
        facts[0],
        name=name,
        guessed_names=[each.name for each in facts],
        routes=[route for each in facts for route in each.routes],
        moves_money=any(each.moves_money for each in facts),
    )


class _Guesser:
    """Names a route after its module, service and path."""

    def __init__(self, modules: Sequence[str]) -> None:
        self._modules = {snake_case(each.removeprefix("Magento_")): each for each in modules}

    def facts(self, operation: Operation) -> Facts:
        prefix, service = self._split(snake_case(re.sub(r"V\d+$", "", operation.service)))
        path = snake_case(_BY_PARAMETER.sub(r"by_\1", operation.path.removeprefix("/V1/")))
        title = operation.description.partition(". ")[0].rstrip(".")[:100]
        return Facts(
            name=f"{prefix}.{service}.{operation.method.lower()}_{path}",
            title=title or f"{operation.method} {operation.path}",
            area=EXTENSIONS_AREA,
            module=self._modules.get(prefix, prefix),
            routes=[operation.key],
            resources=None,
            is_stock=False,
            panel_rights=[EVERYTHING],
            personal=True,
            moves_money=bool(_ABOUT_MONEY.search(snake_case(operation.key))),
        )

    def _split(self, tag: str) -> tuple[str, str]:
        """A tag runs the module's name and the service's together."""
        words = (tag or "extension").split("_")
        known = (count for count in range(len(words), 0, -1) if "_".join(words[:count]) in self._modules)
        count = next(known, 1)
        return "_".join(words[:count]), "_".join(words[count:] or words[-1:])
