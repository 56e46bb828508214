"""Real nginx on free loopback ports, running the site that we ship."""

import os
import re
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
MAIN = SITE.with_name("nginx.conf")

_IN_ITS_FOLDER = """
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include site*.conf;
"""


@dataclass(frozen=True)
class Nginx:
    public_url: str
    console_url: str
    ca_file: Path
    access_log: Path
    error_log: Path
    pid: int

    @property
    def tls(self):
        """For `httpx2.Client(verify=...)`."""
        return ssl.create_default_context(cafile=self.ca_file)


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [sock.getsockname()[1] for sock in sockets]


@contextmanager
def nginx(public_port, console_port, *others, edits=()):
    """nginx in front of a daemon's two ports. The daemon may start later, once it can be told its URL.

    `others` are the (public, console) ports of further daemons, and `edits` are (shipped, wanted) texts.
    The site limits every address but 127.0.0.1, and admits only that one to the console.
    """
    with tempfile.TemporaryDirectory(prefix="nginx-") as name:
        folder, ports = Path(name), free_ports(2)
        site = _edited(SITE.read_text(), [(shipped, wanted, 1) for shipped, wanted in edits])
        command = prepare(folder, [local_site(site, folder, ports, [(public_port, console_port), *others])])
        urls = (f"https://127.0.0.1:{port}" for port in ports)
        with subprocess.Popen(command) as process:
            try:
                _wait_until_listening(process, folder)
                yield Nginx(
                    *urls, folder / "ca.pem", folder / "access.log", folder / "error.log", process.pid
                )
            finally:
                process.terminate()


def prepare(folder, sites):
    """Writes all that nginx needs, and returns the command that starts it."""
    program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    if not program:
        pytest.skip("nginx is not installed")
    _write_certificates(folder)
    for number, site in enumerate(sites):
        (folder / f"site{number}.conf").write_text(site)
    local = [
        ("worker_processes auto;", "worker_processes 2;", 1),
        ("/run/nginx.pid;", "nginx.pid;", 1),
        # Started by root, its workers would change their user and lose the folder.
        ("user www-data;", "user root;" if os.geteuid() == 0 else "", 1),
        ("include /etc/nginx/conf.d/*.conf;", _IN_ITS_FOLDER, 1),
    ]
    (folder / "nginx.conf").write_text(_edited(MAIN.read_text(), local))
    return [program, "-p", folder, "-c", "nginx.conf", "-e", folder / "error.log", "-g", "daemon off;"]


def _write_certificates(folder):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1", "localhost")
    certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    certificate.private_key_pem.write_to_path(folder / "privkey.pem")


def local_site(site, folder, ports, daemons):
    """The site with only its addresses and paths changed."""
    for shipped, upstreams in zip((7361, 7362), zip(*daemons, strict=True), strict=True):
        [line] = re.findall(rf"server 127\.0\.0\.1:{shipped}\b.*", site)
        site = site.replace(line, "\n".join(line.replace(str(shipped), str(port)) for port in upstreams))
    local = [
        *(("listen 443 ", f"listen 127.0.0.1:{port} ", 1) for port in ports),
        ("listen [::]:443 ssl;", "", 2),
        ("/etc/ssl/storehand", str(folder), 4),
        ("/var/log/nginx/storehand.", f"{folder}/", 2),
    ]
    return _edited(site, local)


def _edited(text, edits):
    for shipped, wanted, count in edits:
        assert text.count(shipped) >= count, f"the shipped file no longer has {shipped!r}"
        text = text.replace(shipped, wanted, count)
    return text


def _wait_until_listening(process, folder):
    deadline = time.monotonic() + 20
    while not (folder / "nginx.pid").exists():  # written once the ports are bound
        assert process.poll() is None, (folder / "error.log").read_text()
        assert time.monotonic() < deadline, "nginx did not start"
        time.sleep(0.01)
