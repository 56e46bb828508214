import asyncio
import socket
import ssl
from contextlib import asynccontextmanager
from dataclasses import asdict
from decimal import Decimal

import pytest
import trustme

from server import app
from server.demo import KEYS, Fault, proxy_page
from server.magento import client as client_module
from server.magento import errors
from server.magento.client import StoreClient
from server.magento.criteria import Criteria
from server.magento.reader import together
from server.magento.request import Route
from server.magento.routes import catalog, sales
from server.magento.routes.store import MODULES, VIEWS
from server.magento.signing import Dialect
from server.settings import parse_settings
from tests.support.demo_store import running_demo_store
from tests.support.stores import Store
from workers.messages import Response

SAVE_STOCK = Route("POST", "inventory/source-items", None)
DELETE_PRODUCT = Route("DELETE", "products/{sku}", None)
DIALECTS = {"2.4.6": Dialect.UP_TO_2_4_7, "2.4.8": Dialect.FROM_2_4_8}


def set_stock(quantity):
    item = {"sku": "PK-100", "source_code": "default", "quantity": quantity, "status": 1}
    return SAVE_STOCK(body={"sourceItems": [item]})


def refusal(status, message):
    return Fault(answer=Response(status, f'{{"message": "{message}"}}'.encode()))


async def send(settings, request):
    async with StoreClient(app.store_address(parse_settings(settings))) as client:
        return await client.send(request)


class TestSigningIn:
    @pytest.mark.live
    @pytest.mark.parametrize("dialect", Dialect)
    async def test_eleven_groups_and_odd_text_pass_from_either_dialect(self, client, dialect):
        client.dialect = dialect
        criteria = Criteria(fields="sku")
        for number in range(11):
            criteria = criteria.where("sku", f"é {number}+&=%20/", "neq")
        assert (await client.send(catalog.PRODUCTS(query=criteria.query(1))))["total_count"] > 0

    @pytest.mark.live
    @pytest.mark.parametrize("secret", ["consumer_secret", "access_token_secret"])
    async def test_a_wrong_secret_is_a_bad_signature(self, store, secret):
        with pytest.raises(errors.BadSignature, match="Check the consumer secret"):
            await Store(store.url, store.keys | {secret: "x" * 32}).send(catalog.PRODUCT("A+B"))

    @pytest.mark.live
    @pytest.mark.parametrize(("key", "words"), [("consumer_key", "specified key"), ("access_token", "token")])
    async def test_a_wrong_key_is_named(self, store, key, words):
        with pytest.raises(errors.BadCredentials, match=f"rejected the integration's keys: .*{words}"):
            await Store(store.url, store.keys | {key: "x" * 32}).send(VIEWS())

    @pytest.mark.live
    async def test_a_missing_permission_is_named(self, products_only):
        with pytest.raises(
            errors.MissingPermission, match="lacks the permission Magento_Sales::actions_view"
        ):
            await products_only.send(sales.ORDERS(query=Criteria().query(1)))

    @pytest.mark.live
    async def test_an_integrations_token_as_bearer_is_no_missing_permission(self, store):
        with pytest.raises(errors.BadCredentials, match="give all four integration keys"):
            await Store(store.url, {"access_token": store.keys["access_token"]}).send(VIEWS())

    async def test_an_admins_bearer_token_works(self, store, demo):
        product = await Store(store.url, {"access_token": demo.bearer_token}).send(catalog.PRODUCT("A/B 1"))
        assert product["sku"] == "A/B 1"

    async def test_being_taken_for_a_guest_is_no_missing_permission(self, store, demo):
        with pytest.raises(errors.BadCredentials, match="treats us as a guest"):
            await Store(store.url, asdict(demo.add_integration([]))).send(VIEWS())

    async def test_a_fast_clock_is_named(self, client, demo):
        demo.clock_offset = -11 * 60
        with pytest.raises(errors.BadCredentials, match="clocks"):
            await client.send(VIEWS())

    async def test_a_dropped_port_is_named(self, client, demo):
        demo.sees_port = False
        with pytest.raises(errors.BadSignature, match="drop a port"):
            await client.send(VIEWS())
        assert len(demo.requests) == 1


class TestDialects:
    @pytest.mark.parametrize("version", DIALECTS)
    async def test_the_other_one_is_tried_and_kept(self, client, demo, version):
        demo.dialect, client.dialect = version, DIALECTS[version].other
        for sku in ("A/B 1", "A+B", "Ä%20é"):
            assert (await client.send(catalog.PRODUCT(sku)))["sku"] == sku
        assert (client.dialect, len(demo.requests)) == (DIALECTS[version], 4)

    async def test_requests_in_one_round_all_fall_back(self, client, demo):
        demo.dialect = "2.4.8"
        demo.inject(Fault(hang=True), when=lambda request: "A%2BB" in request.path)

        async def overtaking():
            product = await client.send(catalog.PRODUCT("A/B 1"))
            demo.release()
            return product

        found = await together(client.send(catalog.PRODUCT("A+B")), overtaking())
        assert [each["sku"] for each in found] == ["A+B", "A/B 1"]
        assert client.dialect is Dialect.FROM_2_4_8

    @pytest.mark.parametrize(
        "request_", [catalog.PRODUCT("no+such"), catalog.PRODUCT("A+B", query={"storeId": "x"})]
    )
    async def test_any_answer_past_the_signature_settles_it(self, client, demo, request_):
        demo.dialect = "2.4.8"
        with pytest.raises(errors.Refused):
            await client.send(request_)
        assert client.dialect is Dialect.FROM_2_4_8

    async def test_a_wrong_secret_settles_nothing(self, store):
        async with Store(store.url, store.keys | {"consumer_secret": "x"}).client() as client:
            with pytest.raises(errors.BadSignature):
                await client.send(catalog.PRODUCT("A+B"))
            assert client.dialect is Dialect.UP_TO_2_4_7

    async def test_a_read_falls_back_on_a_refusal_in_another_language(self, client, demo):
        demo.dialect = "2.4.8"
        demo.inject(refusal(401, "La firma no es correcta."))
        assert (await client.send(catalog.PRODUCT("A+B")))["sku"] == "A+B"

    @pytest.mark.parametrize(("message", "sent"), [("The signature is invalid.", 2), ("Not allowed.", 1)])
    async def test_a_write_goes_again_only_after_a_refused_signature(self, client, demo, message, sent):
        demo.inject(refusal(401, message), times=None)
        with pytest.raises(errors.BadCredentials):
            await client.send(DELETE_PRODUCT("A+B"))
        assert len(demo.requests) == sent


class TestFailures:
    LOST = (Fault(drop=True, commit="first"), Fault(answer=proxy_page(504), commit="first"))

    @pytest.mark.parametrize("fault", LOST)
    async def test_a_read_is_tried_three_times_each_with_a_new_nonce(self, client, demo, fault):
        demo.inject(fault, times=2)
        assert "Magento_Catalog" in await client.send(MODULES())
        demo.inject(fault, times=None)
        with pytest.raises(errors.NoAnswer):
            await client.send(MODULES())
        assert len(demo.requests) == 6

    @pytest.mark.parametrize("fault", LOST)
    async def test_a_write_is_never_sent_again(self, client, demo, fault):
        await client.send(MODULES())  # so that the write goes down a connection that was kept alive
        demo.inject(fault)
        with pytest.raises(errors.NoAnswer):
            await client.send(set_stock(7))
        assert [each.method for each in demo.requests] == ["GET", "POST"]

    @pytest.mark.parametrize(("status", "kind"), [(400, errors.Refused), (500, errors.Crashed)])
    async def test_what_would_fail_again_is_not_tried_again(self, client, demo, status, kind):
        demo.inject(refusal(status, "No."))
        with pytest.raises(kind):
            await client.send(MODULES())
        assert len(demo.requests) == 1

    @pytest.mark.parametrize("request_", [MODULES(), set_stock(7)])
    async def test_the_deadline_ends_a_hanging_request(self, store, demo, request_):
        demo.inject(Fault(hang=True), times=None)
        with pytest.raises(errors.NoAnswer, match=r"did not answer within 0\.1 s"):
            await send(store.settings | {"store_timeout": 0.1}, request_)
        assert len(demo.requests) <= 1

    async def test_a_rest_closes_the_connections_that_would_go_stale(self, client, monkeypatch):
        monkeypatch.setattr(client_module, "_IDLE_SECONDS", 0)
        await client.send(MODULES())
        [connection] = client._pool.connections
        await client.rest(0)
        assert connection.is_closed()
        assert "Magento_Catalog" in await client.send(MODULES())

    async def test_maintenance_is_named(self, client, demo):
        demo.maintenance = True
        with pytest.raises(errors.Unreachable, match="maintenance mode"):
            await client.send(set_stock(7))

    async def test_a_redirect_is_named_and_not_followed(self, client, demo):
        demo.inject(Fault(answer=Response(301, b"", [("Location", f"{demo.base_url}/new/rest/all/V1/x")])))
        with pytest.raises(errors.Unreachable, match=f"redirects to {demo.base_url}/new. "):
            await client.send(set_stock(7))
        assert len(demo.requests) == 1

    async def test_an_answer_is_read_only_up_to_a_limit(self, client, demo, monkeypatch):
        monkeypatch.setattr(client_module, "_MAX_ANSWER_BYTES", 1 << 20)
        demo.inject(Fault(answer=Response(200, b" " * (2 << 20))))
        with pytest.raises(errors.Crashed, match="over 1 MB"):
            await client.send(MODULES())

    async def test_a_closed_port_is_named(self):
        with socket.socket() as ours:
            ours.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{ours.getsockname()[1]}"
            with pytest.raises(errors.Unreachable, match=f"Cannot reach the store at {url}: .*store URL"):
                await Store(url, asdict(KEYS)).send(MODULES())

    @pytest.mark.live
    @pytest.mark.parametrize(
        ("request_", "kind", "words"),
        [
            (catalog.PRODUCT("no such SKU"), errors.NotFound, "doesn't exist"),
            (Route("GET", "no/such/route", None)(), errors.NoSuchRoute, "no such REST route"),
            (
                catalog.PRODUCTS(query=Criteria().where("nope", 1).query(1)),
                errors.Refused,
                'The "nope" attribute',
            ),
            (catalog.PRODUCTS(), errors.Refused, '"searchCriteria" is required'),
            (sales.ORDERS(query=Criteria().where("nope", 1).query(1)), errors.Crashed, "Report ID"),
        ],
    )
    async def test_the_stores_refusals_are_sentences(self, client, request_, kind, words):
        with pytest.raises(kind, match=words):
            await client.send(request_)


class TestTheWire:
    async def test_a_decimal_is_sent_exactly(self, client, demo):
        await client.send(set_stock(Decimal("12345678901234.5678")))
        assert b'"quantity":12345678901234.5678,' in demo.requests[0].body

    async def test_every_request_names_its_scope(self, client, demo):
        await client.send(MODULES())
        await client.send(MODULES(scope="de"))
        assert [each.path for each in demo.requests] == ["/rest/all/V1/modules", "/rest/de/V1/modules"]

    async def test_an_accepted_request_is_a_success(self, client, demo):
        demo.inject(Fault(answer=Response(202, b'{"errors": false}')))
        assert await client.send(set_stock(7)) == {"errors": False}

    async def test_a_store_may_live_in_a_folder(self):
        with running_demo_store(orders=0) as demo:
            demo.base_url += "/shop"
            product = await Store(demo.base_url, asdict(KEYS)).send(catalog.PRODUCT("A/B 1"))
        assert product["sku"] == "A/B 1"


class TestTls:
    @pytest.fixture
    def authority(self, tmp_path):
        authority = trustme.CA()
        authority.file = tmp_path / "ca.pem"
        authority.cert_pem.write_to_path(authority.file)
        return authority

    @asynccontextmanager
    async def https(self, demo, certificate):
        """A front end that ends TLS for the demo store, whose settings it yields."""
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        certificate.configure_cert(context)
        port = int(demo.base_url.rpartition(":")[2])

        async def copy(reader, writer):
            while data := await reader.read(65536):
                writer.write(data)
            writer.close()

        async def forward(reader, writer):
            store_reader, store_writer = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(
                copy(reader, store_writer), copy(store_reader, writer), return_exceptions=True
            )

        async with await asyncio.start_server(forward, "127.0.0.1", 0, ssl=context) as server:
            demo.base_url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            yield Store(demo.base_url, asdict(KEYS)).settings

    async def test_a_private_authority_is_trusted_only_when_set(self, demo, authority):
        async with self.https(demo, authority.issue_cert("127.0.0.1")) as settings:
            with pytest.raises(errors.Unreachable, match=r"not trusted .* set STOREHAND_STORE_CA_FILE"):
                await send(settings, MODULES())
            assert not demo.requests
            assert "Magento_Catalog" in await send(settings | {"store_ca_file": authority.file}, MODULES())

    async def test_a_certificate_for_another_host_is_refused(self, demo, authority):
        async with self.https(demo, authority.issue_cert("other.example")) as settings:
            with pytest.raises(errors.Unreachable, match="mismatch"):
                await send(settings | {"store_ca_file": authority.file}, MODULES())

    async def test_https_on_a_plain_port_is_named(self, store):
        with pytest.raises(errors.Unreachable, match="Check the scheme and port"):
            await Store(store.url.replace("http:", "https:"), store.keys).send(MODULES())
