"""What many abilities cost: to list the everyday ones, to search them all, and to boot with them."""

import asyncio
import gc
import json
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time
from uuid import uuid4

from server import app
from server.access.caller import Caller
from server.access.roles import EVERYTHING, OWNER, Role
from server.calls import call_tool
from server.db.cluster import private_cluster
from server.demo import KEYS
from server.magento.introspection import read_introspection
from server.magento.model import Attribute, Category, StoreModel
from server.runtime import Links
from server.session import Session
from server.settings import parse_settings
from tests.bench.load import asked
from tests.bench.rows import Row, compare_rates, in_turns
from tests.bench.stage import CONNECTIONS, cores, serving_module
from tests.support.abilities import WIDEST, has_recordings, recorded_model, requests
from tests.support.daemon import running_daemon
from tests.support.demo_store import running_demo_store
from tests.support.server import SECRET_KEY
from tests.support.stores import Store
from tests.support.tokens import owner_token

ATTRIBUTES, OPTIONS, CATEGORIES = 200, 20, 500


def measure_abilities(front, rounds, seconds):
    with running_demo_store(orders=0) as demo:
        store = Store(demo.base_url, asdict(KEYS))
        yield from _listing(front, store, rounds, seconds)
        model = asyncio.run(store.model())
    if has_recordings():
        schemas = {name: getattr(recorded_model(), name) for name in ("rest_schema", "graphql_schema")}
        model = StoreModel(**dict(model) | schemas | {"routes": None})
    settings = parse_settings({**store.settings, **WIDEST, "secret_key": SECRET_KEY})
    yield asyncio.run(_searching(app.build_runtime(settings, "", _grown(model, 2)), rounds))
    yield _booting(settings, model, rounds)


def _listing(front, store, rounds, seconds):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        database_url = stack.enter_context(private_cluster(folder))
        daemon = stack.enter_context(
            running_daemon(database_url, store, allow_writes=True, model_refresh_seconds=3600)
        )
        token = owner_token(database_url)
        ours, listed = asked(stack.enter_context(front(daemon.port)), token, "tools/list")
        (tools_file := folder / "tools.json").write_text(json.dumps(listed["tools"]))
        theirs = []
        for _ in range(min(cores(), CONNECTIONS)):
            arguments = (database_url, store.settings["store_url"], str(tools_file))
            port, _ = stack.enter_context(serving_module("baseline", *arguments))
            exchange, result = asked(stack.enter_context(front(port)), token, "tools/list")
            assert result["tools"] == listed["tools"]
            theirs.append(exchange)
        baselines = {
            "SDK, one process": theirs[:1] * CONNECTIONS,
            "SDK, a process per core": (theirs * CONNECTIONS)[:CONNECTIONS],
        }
        work = f"`tools/list`, {len(listed['tools'])} tools in {len(ours.answer) / 1000:.0f} KB"
        yield from compare_rates(rounds, seconds, work, [ours] * CONNECTIONS, baselines, 2)


async def _searching(runtime, rounds):
    owner = Role(OWNER, frozenset({EVERYTHING}))
    grants = frozenset(runtime.oauth.scopes)
    caller = Caller(admin_id="", admin="owner", role=owner, connection_id=uuid4(), client="", grants=grants)

    async def milliseconds(arguments):
        start = process_time()
        answer = await call_tool(Session(Links(runtime, None, None), caller), "discover_abilities", arguments)
        assert answer.data, answer.error
        return 1000 * (process_time() - start)

    await milliseconds({"query": "builds the index"})
    gc.collect()
    calls = [{}, *({"query": request} for request, _ in requests())]
    each = [median([await milliseconds(call) for _ in range(rounds)]) for call in calls]
    work = f"CPU of a search among {len(runtime.abilities)} abilities"
    figures = (f"{median(each):.1f} ms", f"{len(each)} requests", f"{max(each):.1f} ms at most")
    return Row(work, *figures, "5 ms", max(each) < 5)


def _booting(settings, model, rounds):
    def milliseconds(snapshot):
        gc.collect()
        gc.freeze()  # as the master's heap is when it loads again
        try:
            start = process_time()
            app.generation(app.build_runtime(settings, "", StoreModel.model_validate_json(snapshot)))
            return 1000 * (process_time() - start)
        finally:
            gc.unfreeze()

    sides = [partial(milliseconds, _grown(model, times).model_dump_json()) for times in (1, 5)]
    small, large = in_turns(rounds, sides)
    ratio = median(big / little for little, big in zip(small, large, strict=True))
    figures = (f"{median(large):.0f} ms", f"the plain model: {median(small):.0f} ms", f"{ratio:.1f} times")
    return Row("Booting a model five times as large", *figures, "6 times", ratio <= 6)


def _grown(model, times):
    """The copies of routes and fields look like extensions'."""
    operations = [
        each.model_copy(update={"path": f"/V1/copy{n}{each.path[3:]}", "service": f"copy{n}{each.service}"})
        for n in range(1, times)
        for each in model.rest_schema.operations
    ]
    types = {f"{name}{n or ''}": each for n in range(times) for name, each in model.rest_schema.types.items()}
    options = {str(n): f"Option {n}" for n in range(OPTIONS)}
    grown = {
        "rest_schema": model.rest_schema.model_copy(
            update={"operations": [*model.rest_schema.operations, *operations], "types": types}
        ),
        "graphql_schema": _grown_graphql(json.loads(model.graphql_schema.introspection), times),
        "attributes": {
            f"code{n}": Attribute(id=n, code=f"code{n}", label=f"Label {n}", input="select", options=options)
            for n in range(ATTRIBUTES * times)
        },
        "categories": {
            n: Category(id=n, parent_id=n // 10, name=f"Category {n}") for n in range(1, CATEGORIES * times)
        },
    }
    return StoreModel(**dict(model) | grown)


def _grown_graphql(schema, times):
    def copies(named):
        return [each | {"name": f"{each['name']}Copy{n}"} for n in range(1, times) for each in named]

    roots = [each for each in schema["types"] if each["name"] in ("Query", "Mutation")]
    schema["types"] += copies([each for each in schema["types"] if each not in roots])
    for root in roots:
        root["fields"] += copies(root["fields"])
    return read_introspection({"__schema": schema})
