"""A TLS proxy on loopback, with a certificate of its own."""

import ssl
import subprocess
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAKE_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key.pem"
    " -out certificate.pem -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
)


class Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(HTTPConnection("127.0.0.1", self.server.upstream_port)) as upstream:
            upstream.request(self.command, self.path, body, {**self.headers, **self.server.added_headers})
            answer = upstream.getresponse()
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                if header[0] not in ("Connection", "Transfer-Encoding"):
                    self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer.read())

    do_GET = do_POST = forward  # noqa: N815


@contextmanager
def tls_proxy(folder, upstream_port):
    subprocess.run(MAKE_CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True)
        proxy.url, proxy.certificate = (
            f"https://127.0.0.1:{proxy.server_port}",
            str(folder / "certificate.pem"),
        )
        proxy.upstream_port, proxy.added_headers = upstream_port, {"X-Forwarded-Proto": "https"}
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
