from threading import Lock

from django.contrib.auth.hashers import Argon2PasswordHasher
from django.http import HttpRequest

# Each hash takes 19 MiB. There is a process for each core, so a second one at once would gain nothing.
ONE_AT_A_TIME = Lock()


class Argon2idHasher(Argon2PasswordHasher):
    """OWASP's recommended cost. Django's own is too slow for a whole class signing in at once."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1

    def encode(self, password: str, salt: str) -> str:
        with ONE_AT_A_TIME:
            return super().encode(password, salt)

    def verify(self, password: str, encoded: str) -> bool:
        with ONE_AT_A_TIME:
            return super().verify(password, encoded)


def no_address(request: HttpRequest) -> str:
    """The client's address, for django-axes to store. With None, two failures at once would each make a row."""
    return "0.0.0.0"
