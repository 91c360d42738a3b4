"""The way from this process to a pool."""

import http.client
import json
import os
import select
import time
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol
from urllib.parse import urlsplit

from .answers import Json
from .errors import Fault, Refused

# A server may close a connection that has been idle for long just as it is used again.
_IDLE_SECONDS = 15
# The pool has deadlines of its own. This one is for a pool that has stopped answering.
_ANSWER_SECONDS = 1800
# A connection, the process that made it, and when it was last used.
_Idle = tuple[http.client.HTTPConnection, int, float]


class Link(Protocol):
    url: str
    token: str

    def call(self, method: str, path: str, body: Json | None = None) -> Json: ...

    def close(self) -> None: ...


class HttpLink:
    """Keeps connections alive, one for each call at a time, so threads may share it."""

    def __init__(self, url: str, token: str, on_close: Callable[[], object] | None = None) -> None:
        parts = urlsplit(url)
        if parts.scheme != "http" or not parts.netloc:
            raise Refused("invalid_argument", f"{url} is not a pool's address.", "Give the `url` that it printed.")
        self.url, self.token = url.rstrip("/"), token
        self._address, self._on_close = parts.netloc, on_close
        self._idle: deque[_Idle] = deque()
        weakref.finalize(self, _close_all, self._idle)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy reaches the same pool, but closing it does not end the pool.
        return HttpLink, (self.url, self.token)

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        content = None if body is None else _encode(body)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        connection = self._connection()
        try:
            # Never sent twice: the first may have typed already.
            connection.request(method, path, content, headers)
            response = connection.getresponse()
            text = response.read()
        except BaseException as error:
            connection.close()
            if not isinstance(error, OSError | http.client.HTTPException):
                raise
            message = f"The pool at {self.url} did not answer ({error})."
            raise Fault("pool_unreachable", message, "Check that it still runs, or start another.") from error
        self._idle.append((connection, os.getpid(), time.monotonic()))
        return _decode(response.status, text)

    def close(self) -> None:
        _close_all(self._idle)
        if self._on_close:
            self._on_close()

    def _connection(self) -> http.client.HTTPConnection:
        return self._take_idle() or http.client.HTTPConnection(self._address, timeout=_ANSWER_SECONDS)

    def _take_idle(self) -> http.client.HTTPConnection | None:
        while True:
            try:
                connection, process, since = self._idle.pop()
            except IndexError:
                return None
            if process == os.getpid() and time.monotonic() - since < _IDLE_SECONDS and _is_open(connection):
                return connection
            connection.close()


def _close_all(idle: deque[_Idle]) -> None:
    with suppress(IndexError):
        while True:
            idle.pop()[0].close()


def _is_open(connection: http.client.HTTPConnection) -> bool:
    if connection.sock is None:
        return False
    # Between calls, the only thing to read is the end.
    watch = select.poll()
    watch.register(connection.sock, select.POLLIN)
    return not watch.poll(0)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} is no JSON value")


def _encode(body: Json) -> bytes:
    try:
        return json.dumps(body, default=_plain, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError) as error:
        hint = "Use only text, finite numbers, lists and dicts."
        raise Refused("invalid_argument", f"This cannot be sent as JSON: {error}.", hint) from None


def _decode(status: int, text: bytes) -> Json:
    try:
        answer: Json = json.loads(text or b"{}")
        if status < 300:
            return answer
        error = answer["error"]
        # An episode that expired is no mistake in the call.
        is_fault = status >= 500 or error["code"] == "unknown_computer"
    except (ValueError, KeyError, TypeError):
        message = f"The answer (HTTP {status}) is not a pool's: {text[:200]!r}."
        raise Fault("no_answer", message, "Check the address, and that the server has --pool.") from None
    raise (Fault if is_fault else Refused).from_json(error)
