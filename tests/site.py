"""The real product, driven from outside: its command, its server and a small browser without scripts."""

import csv
import gzip
import io
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import psycopg2

COMMAND = os.environ.get("PINGJIAO_COMMAND") or str(Path(sys.executable).with_name("pingjiao"))
PASSWORD = "correct horse battery"


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Gave up waiting."
        time.sleep(0.1)
    return result


class Site:
    def __init__(self, folder):
        self.folder, self.server, self.database = folder, None, None
        self.environment = {**os.environ, "PINGJIAO_DATA_DIR": str(folder / "data"), "LC_ALL": "C.UTF-8"}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)

    def __enter__(self):
        if url := os.environ.get("DATABASE_URL"):
            self.database = f"test_site_{secrets.token_hex(6)}"
            _administer(f"CREATE DATABASE {self.database}")
            self.environment["DATABASE_URL"] = urlsplit(url)._replace(path=f"/{self.database}").geturl()
            self.run("migrate")
        return self

    def __exit__(self, *exception):
        self.stop()
        if self.database:
            _administer(f"DROP DATABASE {self.database} WITH (FORCE)")

    def attempt(self, *arguments):
        command = [COMMAND, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)

    def run(self, *arguments):
        finished = self.attempt(*arguments)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    def export(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.run("export", *arguments))))

    def start(self, *arguments, port=0):
        """Run `serve` or `demo` on a free port until `stop`."""
        with (self.folder / "server.log").open("w") as log:
            command = [COMMAND, *arguments, "--port", str(port)]
            self.server = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )

        def address():
            assert self.server.poll() is None, self.log
            return re.search(r"running at (http://\S+)/", self.log)

        self.url = wait_for(address, 600)[1]

    def stop(self):
        if self.server and self.server.poll() is None:
            os.killpg(self.server.pid, signal.SIGINT)  # As Ctrl-C does.
            self.server.wait(60)

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def visitor(self, person_id=None, password=PASSWORD):
        visitor = Visitor(self.url)
        if person_id:
            visitor.get("/accounts/login/")
            assert visitor.post("/accounts/login/", username=person_id, password=password).status == 302
        return visitor


class Answer(NamedTuple):
    status: int
    location: str
    text: str


class Visitor:
    def __init__(self, url):
        self.address, self.cookies = urlsplit(url).netloc, {}

    def get(self, path, **headers):
        return self.request("GET", path, None, headers)

    def post(self, path, **fields):
        body = urlencode({**fields, "csrfmiddlewaretoken": self.cookies["csrftoken"]})
        return self.request("POST", path, body, {"Content-Type": "application/x-www-form-urlencoded"})

    def request(self, method, path, body, headers):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        with closing(HTTPConnection(self.address, timeout=90)) as connection:
            usual = {"Cookie": cookies, "Accept-Language": "en", "Accept-Encoding": "gzip"}
            connection.request(method, path, body, {**usual, **headers})
            response = connection.getresponse()
            content = response.read()
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies.update({name: morsel.value for name, morsel in SimpleCookie(header).items()})
        if response.getheader("Content-Encoding") == "gzip":
            content = gzip.decompress(content)
        return Answer(response.status, response.getheader("Location", ""), content.decode())

    def pending_ballots(self):
        return re.findall(r'href="(/rate/\d+/)"', self.get("/").text)

    def questions(self, path):
        return list(dict.fromkeys(re.findall(r'type="radio" name="([^"]+)"', self.get(path).text)))


def _administer(statement):
    with closing(psycopg2.connect(os.environ["DATABASE_URL"])) as connection:
        connection.autocommit = True
        connection.cursor().execute(statement)
