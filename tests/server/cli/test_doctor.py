import pytest

from tests.support.daemon import eventually, running_daemon
from tests.support.nginx import free_ports, nginx
from tests.support.server import SECRET_KEY


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.mark.companion
def test_the_whole_path_through_nginx(storehand, store, database_url, monkeypatch):
    ports = dict(zip(("port", "console_port"), free_ports(2), strict=True))
    with nginx(*ports.values()) as proxy:
        settings = {"public_url": proxy.public_url, "trusted_proxies": "127.0.0.1", **ports}
        storehand.set(**store.settings, **settings, max_workers=1000, spare_wrokers=1)
        untrusted = storehand.run("doctor")
        assert untrusted.status == 1
        for said in ("certificate is not trusted", "raise max_connections", "Start the daemon", "3 faults."):
            assert said in untrusted.out
        assert "STOREHAND_SPARE_WROKERS is no setting" in untrusted.out

        storehand.set(max_workers=None)
        monkeypatch.setenv("SSL_CERT_FILE", str(proxy.ca_file))
        assert "The proxy cannot reach Storehand" in storehand.run("doctor").out

        with running_daemon(database_url, store, **settings):
            out = eventually(lambda: (done := storehand.run("doctor")).status == 0 and done.out)
    for said in ("finds its way to sign in", "only port 443", "a private address", "admin add", "1.0.0 fits"):
        assert said in out
    assert out.endswith("No fault.\n")


def test_with_nothing_set_up_each_part_is_still_examined(shell):
    closed = free_ports(1)[0]
    shell.set(database_url=f"postgresql://127.0.0.1:{closed}/none", port=closed, secret_key=SECRET_KEY)
    out = shell.run("doctor").out
    for said in ("STORE_URL", "Cannot reach the database", "does not answer", "3 faults."):
        assert said in out
