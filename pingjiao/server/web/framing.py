"""Finding where a request's head and body end. gunicorn's parser judges the head."""

import re
from collections.abc import AsyncGenerator
from http import HTTPStatus
from typing import Any

from gunicorn.config import Config
from gunicorn.http import Request, RequestParser, errors

from pingjiao.server.web.clients import Client

ANNOUNCED = "pingjiao.announced_bytes"  # In a request's environment, the size of a body that is not yet read.
CHUNK_START = re.compile(rb"([0-9A-Fa-f]{1,16})(?:[ \t]*;[^\r\n]*)?\r\n")
STATUSES = {
    errors.LimitRequestLine: HTTPStatus.REQUEST_URI_TOO_LONG,
    errors.LimitRequestHeaders: HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
}


class HttpError(Exception):
    """The application has no answer to this request, so the worker gives a bare one."""

    def __init__(self, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        self.status = status


async def read_head(client: Client, config: Config, address: Any) -> Request:
    if not re.match(rb"[A-Za-z\r]", client.unread):
        raise HttpError  # Such as a browser that tries TLS first, and would wait for an answer.
    if not (head := await client.read_until(b"\r\n\r\n")):
        raise HttpError(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
    try:
        return next(RequestParser(config, [head], address))
    except (errors.ParseException, errors.NoMoreData, ValueError) as error:
        raise HttpError(STATUSES.get(type(error), HTTPStatus.BAD_REQUEST)) from error


async def body_parts(client: Client, headers: dict[str, str]) -> AsyncGenerator[int, None]:
    """The size of each part of the body, which the caller must read before it asks for the next."""
    if "TRANSFER-ENCODING" not in headers:
        yield int(headers.get("CONTENT-LENGTH", 0))
        return
    while size := await _chunk_size(client):
        yield size
        if await _line(client) != b"\r\n":
            raise HttpError
    while await _line(client) != b"\r\n":
        pass  # Trailers mean nothing here.


def plain_response(status: HTTPStatus) -> bytes:
    return (
        f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\nContent-Type: text/plain\r\n"
        f"Content-Length: {len(status.phrase)}\r\n\r\n{status.phrase}"
    ).encode()


async def _chunk_size(client: Client) -> int:
    if not (start := CHUNK_START.fullmatch(await _line(client))):
        raise HttpError
    return int(start[1], 16)


async def _line(client: Client) -> bytes:
    if not (line := await client.read_until(b"\r\n")):
        raise HttpError
    return line
