"""Checking the operator's settings before anything uses them. No message repeats a value: it may hold a password."""

import gettext
import locale
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

YES_OR_NO = {"1", "true", "on", "yes", "0", "false", "off", "no"}


def language() -> str:
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return "zh-hans" if locale.normalize(name).startswith("zh") else "en"


def check(catalogues: Path) -> None:
    """Django's own translation needs the settings, so this reads the catalogue itself."""
    languages = ["zh_Hans"] if language() == "zh-hans" else []
    if found := faults(
        os.environ, gettext.translation("django", catalogues, languages, fallback=True).gettext
    ):
        sys.exit("\n".join(found))


def faults(environment: Mapping[str, str], _: Callable[[str], str] = str) -> list[str]:
    escaping = _("Write any @ : / ? # in the password in percent-encoding.")
    rules: dict[str, tuple[Callable[[str], object], str]] = {
        "DATABASE_URL": (
            lambda url: _is_url(url, "postgres", "postgresql") and urlsplit(url).path.strip("/"),
            _("Use postgres://user:password@host:5432/name, or unset it for the embedded database.")
            + f" {escaping}",
        ),
        "REDIS_URL": (
            lambda url: _is_server(url, "redis", "rediss") and int(urlsplit(url).path.strip("/") or 0) >= 0,
            _("Use redis://:password@host:6379/0, or unset it for a queue in the data folder.")
            + f" {escaping}",
        ),
        "PINGJIAO_SMTP_URL": (
            lambda url: _is_server(url, "smtp", "smtps", "smtp+tls", "smtp+ssl"),
            _("Use smtp+tls://user:password@host:587, or unset it to send no mail.") + f" {escaping}",
        ),
        "PINGJIAO_URL": (
            lambda url: _is_server(url, "http", "https") and not any(urlsplit(url.rstrip("/"))[2:]),
            _("Use the address that people type, with no path, such as https://pingjiao.example.edu."),
        ),
        "PINGJIAO_TIME_ZONE": (ZoneInfo, _("Use a time zone's name, such as Asia/Shanghai.")),
        "PINGJIAO_DEBUG": (lambda word: word.lower() in YES_OR_NO, _("Use 1 or 0.")),
        "PINGJIAO_SWEEP_SECONDS": (lambda n: 1 <= int(n) <= 3600, _("Use a whole number from 1 to 3600.")),
        "WEB_CONCURRENCY": (lambda n: int(n) >= 1, _("Use a whole number of at least 1.")),
    }
    return [
        _("%(setting)s is not valid.") % {"setting": name} + f" {fix}"
        for name, (is_valid, fix) in rules.items()
        if environment.get(name) and not _passes(is_valid, environment[name])
    ]


def _passes(is_valid: Callable[[str], object], value: str) -> bool:
    try:
        return bool(is_valid(value))
    except (KeyError, OSError, ValueError):
        return False


def _is_url(url: str, *schemes: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme in schemes and parts.port != 0 and not parts.fragment and "@" not in parts.path


def _is_server(url: str, *schemes: str) -> bool:
    return _is_url(url, *schemes) and bool(urlsplit(url).hostname)
