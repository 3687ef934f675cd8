"""`rediss://` and `smtps://`, against servers on loopback with a certificate of their own."""

import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from pingjiao.config import environment
from scripts.with_services import Server, free_port, program
from tests.site import Site

REACH_BROKER = """
from celery import current_app
for connect in (current_app.connection_for_read, current_app.connection_for_write):
    try:
        print(bool(connect().ensure_connection(max_retries=0)))
    except Exception as error:
        print(error)
"""


@pytest.fixture
def certificate(tmp_path):
    """For localhost, and not for 127.0.0.1. The file holds its key too."""
    path = tmp_path / "localhost.pem"
    options = "req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(
        ["openssl", *options.split(), "-keyout", path, "-out", path], check=True, capture_output=True
    )
    return str(path)


@pytest.mark.services
def test_redis_must_show_a_trusted_certificate_for_its_name(tmp_path, certificate):
    port = str(free_port())
    tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", certificate]
    command = [
        program("redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        "0",
        *tls,
        "--tls-auth-clients",
        "no",
    ]
    probe = [program("redis-cli"), "-p", port, "--tls", "--cacert", certificate, "ping"]
    with Server("", command, probe, tmp_path):
        for address, outcome in [
            (f"localhost:{port}/0", "CERTIFICATE_VERIFY_FAILED"),
            (f"127.0.0.1:{port}/0?ssl_ca_certs={certificate}", "mismatch"),
            (f"localhost:{port}/0?ssl_ca_certs={certificate}", "True"),
        ]:
            site = Site(tmp_path, DATABASE_URL="", REDIS_URL=f"rediss://{address}")
            assert site.run("shell", "-v0", "-c", REACH_BROKER).count(outcome) == 2


def test_a_private_ca_that_is_not_there_is_named():
    [fault] = environment.faults({"REDIS_URL": "rediss://localhost/0?ssl_ca_certs=ca.pem"})
    assert "full path" in fault


def test_smtps_speaks_tls_from_the_first_byte(tmp_path, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)

    def greet(listener):
        with context.wrap_socket(listener.accept()[0], server_side=True) as client:
            client.sendall(b"220 ready\r\n")
            return client.recv(100)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(60)
        heard, url = pool.submit(greet, listener), f"smtps://localhost:{listener.getsockname()[1]}"
        site = Site(tmp_path, DATABASE_URL="", PINGJIAO_SMTP_URL=url, SSL_CERT_FILE=certificate)
        site.attempt("sendtestemail", "someone@example.edu")
        assert heard.result().startswith(b"ehlo")
