from django.contrib.auth.hashers import Argon2PasswordHasher
from django.http import HttpRequest


class Argon2idHasher(Argon2PasswordHasher):
    """OWASP's recommended cost. Django's own is too slow for a whole class signing in at once."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1


def no_address(request: HttpRequest) -> str:
    """The client's address, for django-axes to store. With None, two failures at once would each make a row."""
    return "0.0.0.0"
