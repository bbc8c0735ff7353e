"""A real HAProxy on loopback, with the configuration that is shipped and a throw-away certificate."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

INFRA = Path(__file__).parents[2] / "infra"


class Front(NamedTuple):
    url: str
    plain_url: str
    log: Path


def program(name):
    if found := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
        return found
    give_up = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
    return give_up(f"THE PROXY IS NOT TESTED: install {name} (`make test` tries to).")


def make_certificate(folder):
    """One file with the key and the certificate, for 127.0.0.1."""
    request = "req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout key -out cert"
    subject = "-subj /CN=affray -addext subjectAltName=IP:127.0.0.1"
    command = [program("openssl"), *request.split(), *subject.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    (both := folder / "site.pem").write_text((folder / "cert").read_text() + (folder / "key").read_text())
    return both


@contextmanager
def haproxy(certificate, ports, log):
    """It is handed sockets that listen already, so there is no port to race for and no start to wait for."""
    with socket.create_server(("127.0.0.1", 0)) as secure, socket.create_server(("127.0.0.1", 0)) as plain:
        variables = {
            "AFFRAY_CERTIFICATE": str(certificate),
            "AFFRAY_HTTPS_BIND": f"fd@{secure.fileno()}",
            "AFFRAY_HTTP_BIND": f"fd@{plain.fileno()}",
            **{f"AFFRAY_NODE_{n}": f"127.0.0.1:{port}" for n, port in enumerate(ports, 1)},
            **({"AFFRAY_PROXY_USER": "nobody"} if os.geteuid() == 0 else {}),
        }
        command = [program("haproxy"), "-n", "200", "-f", INFRA / "haproxy.cfg"]
        options = {"env": variables, "pass_fds": (secure.fileno(), plain.fileno())}
        checked = subprocess.run([*command, "-c", "-dW"], capture_output=True, text=True, **options)
        assert checked.returncode == 0, checked.stderr
        with log.open("w") as output:
            process = subprocess.Popen([*command, "-db"], stdout=output, stderr=output, **options)
        front = Front(
            f"https://127.0.0.1:{secure.getsockname()[1]}", f"http://127.0.0.1:{plain.getsockname()[1]}", log
        )
    try:
        yield front
    finally:
        process.kill()
        process.wait()
