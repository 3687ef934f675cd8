"""A small campus sign-in service on loopback, which speaks both CAS and OpenID Connect."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit
from xml.sax.saxutils import escape

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "pingjiao", "the client's secret: 100%2B+é"
KEY = rsa.generate_private_key(public_exponent=65537, key_size=2048)
FORM = '<link rel="icon" href="data:,"><main><form method="post"><input name="id"><button>Go</button></form></main>'
CAS_ANSWER = '<cas:serviceResponse xmlns:cas="http://www.yale.edu/tp/cas">{}</cas:serviceResponse>'
CAS_SUCCESS = "<cas:authenticationSuccess><cas:user>{}</cas:user>{}</cas:authenticationSuccess>"
CAS_FAILURE = (
    '<cas:authenticationFailure code="INVALID_TICKET">Ticket {} not recognized</cas:authenticationFailure>'
)
CAS_ATTRIBUTES = "<cas:attributes><cas:number>N{0}</cas:number></cas:attributes>"


class Handler(BaseHTTPRequestHandler):
    """It believes whichever ID is typed. The attribute or claim `number` is that ID after an N."""

    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.given = dict(parse_qsl(address.query) + parse_qsl(body))
        page = {
            "/cas/login": self.sign_in,
            "/cas/serviceValidate": self.validate,
            "/cas/p3/serviceValidate": self.validate,
            "/cas/logout": self.sign_out,
            "/.well-known/openid-configuration": self.describe,
            "/authorize": self.sign_in,
            "/token": self.token,
            "/keys": self.keys,
            "/userinfo": self.user_info,
            "/logout": self.sign_out,
        }[address.path]
        self.answer("Down for maintenance", 503) if self.server.is_down else page()

    do_POST = do_GET  # noqa: N815

    def sign_in(self):
        if self.command == "GET":
            return self.answer(FORM)
        self.server.tickets[ticket := secrets.token_hex()] = given = self.given
        if "service" in given:
            return self.answer("", 302, Location=f"{given['service']}&ticket={ticket}")
        query = urlencode({"code": ticket, "state": given["state"]})
        return self.answer("", 302, Location=f"{given['redirect_uri']}?{query}")

    def sign_out(self):
        self.server.sign_outs += 1
        self.server.hint = self.given.get("id_token_hint")
        self.answer("", 302, Location=self.given.get("service") or self.given["post_logout_redirect_uri"])

    def validate(self):
        asked = self.server.tickets.pop(self.given["ticket"], {})
        is_good = asked.get("service") == self.given["service"]
        outcome = CAS_FAILURE.format(escape(self.given["ticket"]))
        if is_good:
            outcome = CAS_SUCCESS.format(who := escape(asked["id"]), self.server.attributes.format(who))
        self.answer(CAS_ANSWER.format(outcome))

    def describe(self):
        paths = {
            "authorization": "authorize",
            "token": "token",
            "userinfo": "userinfo",
            "end_session": "logout",
        }
        endpoints = {f"{name}_endpoint": f"{self.server.url}/{path}" for name, path in paths.items()}
        endpoints["token_endpoint_auth_methods_supported"] = self.server.auth_methods
        self.answer(
            json.dumps({"issuer": self.server.url, "jwks_uri": f"{self.server.url}/keys", **endpoints})
        )

    def token(self):
        asked = self.server.tickets.pop(self.given["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.given["code_verifier"].encode()).digest())
        if self.credentials() != (self.server.auth_method, CLIENT_ID, CLIENT_SECRET):
            return self.answer('{"error": "invalid_client"}', 401)
        if (
            asked.get("code_challenge") != challenge.decode().rstrip("=")
            or asked["redirect_uri"] != self.given["redirect_uri"]
        ):
            return self.answer('{"error": "invalid_grant"}', 400)
        now = int(time.time()) + 20  # Its clock is a little ahead.
        claims = {"iss": self.server.url, "aud": CLIENT_ID, "sub": asked["id"], "nonce": asked["nonce"]}
        claims |= {"iat": now, "exp": now + 60, **self.server.claims}
        self.server.id_token = id_token = jwt.encode(claims, self.server.key, "RS256", self.server.token_kid)
        return self.answer(json.dumps({"id_token": id_token, "access_token": asked["id"].encode().hex()}))

    def credentials(self):
        if "client_secret" in self.given:
            return "client_secret_post", self.given["client_id"], self.given["client_secret"]
        pair = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        return "client_secret_basic", *map(unquote_plus, pair.split(":"))

    def keys(self):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
        self.answer(json.dumps({"keys": [key | more for more in self.server.keys]}))

    def user_info(self):
        who = bytes.fromhex(self.headers["Authorization"].removeprefix("Bearer ")).decode()
        self.answer(json.dumps({"sub": who, **(self.server.user_info or {"number": f"N{who}"})}))

    def answer(self, text, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def campus_service():
    """To a browser, `localhost` is another site than the product's 127.0.0.1."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://localhost:{server.server_port}"
        server.tickets, server.claims, server.key, server.sign_outs, server.is_down = {}, {}, KEY, 0, False
        server.attributes, server.user_info = CAS_ATTRIBUTES, {}
        server.token_kid, server.keys = {"kid": "1"}, [{"kid": "1"}]
        server.auth_method = "client_secret_basic"
        server.auth_methods = ["client_secret_post", "client_secret_basic"]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def environment_for(protocol, service):
    if protocol == "cas":
        return {"PINGJIAO_CAS_URL": f"{service.url}/cas"}
    return {
        "PINGJIAO_OIDC_URL": service.url,
        "PINGJIAO_OIDC_CLIENT_ID": CLIENT_ID,
        "PINGJIAO_OIDC_CLIENT_SECRET": CLIENT_SECRET,
    }
