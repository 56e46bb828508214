"""Real nginx on free loopback ports, running the site that we ship."""

import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import trustme

SITE = Path(__file__).parents[2] / "deploy" / "nginx" / "storehand.conf"

MAIN = """
{user}
daemon off;
worker_processes 2;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include site.conf;
}}
"""


@dataclass(frozen=True)
class Nginx:
    public_url: str
    console_url: str
    ca_file: Path
    access_log: Path
    error_log: Path

    @property
    def tls(self):
        """For `httpx2.Client(verify=...)`."""
        return ssl.create_default_context(cafile=self.ca_file)


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [sock.getsockname()[1] for sock in sockets]


@contextmanager
def nginx(public_port, console_port):
    """nginx in front of a daemon's two ports. The daemon may start later, once it can be told its URL."""
    program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    if not program:
        pytest.skip("nginx is not installed")
    with tempfile.TemporaryDirectory(prefix="nginx-") as name:
        folder, ports = Path(name), free_ports(2)
        _write_certificates(folder)
        (folder / "site.conf").write_text(_site(folder, ports, public_port, console_port))
        # Started by root, its workers would become `nobody` and lose the folder.
        (folder / "nginx.conf").write_text(MAIN.format(user="user root;" if os.geteuid() == 0 else ""))
        public_url, console_url = (f"https://127.0.0.1:{port}" for port in ports)
        proxy = Nginx(public_url, console_url, folder / "ca.pem", folder / "access.log", folder / "error.log")
        with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", proxy.error_log]) as process:
            try:
                _wait_until_listening(process, folder)
                yield proxy
            finally:
                process.terminate()


def _write_certificates(folder):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1", "localhost")
    certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    certificate.private_key_pem.write_to_path(folder / "privkey.pem")


def _site(folder, ports, public_port, console_port):
    site = SITE.read_text()
    for shipped, local, count in [
        ("127.0.0.1:7361;", f"127.0.0.1:{public_port};", 1),
        ("127.0.0.1:7362;", f"127.0.0.1:{console_port};", 1),
        *(("listen 443 ", f"listen 127.0.0.1:{port} ", 1) for port in ports),
        ("listen [::]:443 ssl;", "", 2),
        ("/etc/ssl/storehand", str(folder), 4),
        ("/var/log/nginx/storehand.", f"{folder}/", 2),
    ]:
        assert site.count(shipped) >= count, f"{SITE.name} no longer has {shipped!r}"
        site = site.replace(shipped, local, count)
    return site


def _wait_until_listening(process, folder):
    deadline = time.monotonic() + 20
    while not (folder / "nginx.pid").exists():  # written once the ports are bound
        assert process.poll() is None, (folder / "error.log").read_text()
        assert time.monotonic() < deadline, "nginx did not start"
        time.sleep(0.01)
