"""Addresses of pages that leave the browser: on paper, in a spreadsheet or on a screen to scan."""

import re

import segno
from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.utils.safestring import SafeString, mark_safe

OWN_MACHINE = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]")


def absolute_url(request: HttpRequest, path: str) -> str:
    """An address to print or hand on. Behind a proxy only the operator knows the public one."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def is_known_to_others(request: HttpRequest) -> bool:
    """Whether `absolute_url` leads here from another device. 127.0.0.1 would lead a phone to itself."""
    return bool(settings.PUBLIC_URL) or not OWN_MACHINE.fullmatch(split_domain_port(request.get_host())[0])


def qr_svg(address: str) -> SafeString:
    return mark_safe(segno.make_qr(address, error="m").svg_inline(omitsize=True, light="#fff"))
