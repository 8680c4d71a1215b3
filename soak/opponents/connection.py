"""One bot's WebSocket, driven from the calling thread: a turn is a single round trip with no hand-over.

The library does the handshake and every unusual frame. Plain text frames, two a turn, are packed and unpacked here,
because its general machinery would be the largest cost of hosting.
"""

import re
import select
import socket
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import to_json
from websockets.frames import CloseCode, Frame, Opcode, apply_mask
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

MAX_MESSAGE_BYTES = 4 * 2**20
POLL_SECONDS = 0.1
_SEND_SECONDS = 10.0
_WHOLE_TEXT, _MASKED = 0x81, 0x80  # in a frame's first and second byte (RFC 6455, section 5.2)
_LENGTH_BYTES = {126: 2, 127: 8}

# Some client libraries name the server itself as their origin. A page from anywhere else may not join.
_ORIGINS = [None, re.compile(r"(https?|wss?)://(localhost|127\.0\.0\.1)(:\d+)?")]


class Misbehaved(Exception):
    """What the bot did, as the rest of a sentence that starts with its name."""


class Disconnected(Misbehaved):
    def __init__(self) -> None:
        super().__init__("closed its connection")


class BotConnection:
    """`watch` is called during every long wait, and ends it by raising."""

    def __init__(self, connection: socket.socket, watch: Callable[[], None]) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setblocking(False)  # a timeout would cost one more system call for each send and receive
        self._socket = connection
        self._watch = watch
        self._protocol = ServerProtocol(origins=_ORIGINS, max_size=MAX_MESSAGE_BYTES)
        self._unread = b""
        self._fragments = bytearray()
        self._inbox: deque[bytes] = deque()
        self._opened = False

    def open(self, timeout: float) -> bool:
        """Whether the peer turned out to be a WebSocket client."""
        with suppress(Misbehaved):
            return self._wait(lambda: self._opened, timeout)
        return False

    def send(self, message: Mapping[str, Any]) -> None:
        if self._protocol.state is not State.OPEN:
            raise self._failure()
        text = to_json(message)
        short = len(text) if len(text) < 126 else 126 if len(text) < 2**16 else 127
        length = short.to_bytes() + (len(text).to_bytes(_LENGTH_BYTES[short]) if short in _LENGTH_BYTES else b"")
        self._write(b"%c%b%b" % (_WHOLE_TEXT, length, text))

    def receive(self, timeout: float) -> bytes | None:
        """The next message, or None if none came in time."""
        return self._inbox.popleft() if self._wait(lambda: bool(self._inbox), timeout) else None

    @property
    def has_message(self) -> bool:
        """Whether one has been read from the socket already."""
        return bool(self._inbox)

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self, code: int = CloseCode.GOING_AWAY) -> None:
        with self._socket, suppress(Misbehaved):
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(code, "The battle is over")
                self._flush()

    def _wait(self, done: Callable[[], bool], timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        while not done():
            if self._protocol.state > State.OPEN or self._protocol.eof_sent:
                raise self._failure()
            left = max(deadline - time.monotonic(), 0)
            if select.select([self._socket], [], [], min(left, POLL_SECONDS))[0]:
                self._read()
            elif left:
                self._watch()
            if not left:
                return done()
        return True

    def _read(self) -> None:
        try:
            data = self._socket.recv(65536)
        except OSError:
            data = b""
        if not data:
            raise Disconnected
        if not self._opened:
            self._delegate(data)
            return
        data = self._unread + data
        while len(data) >= 2:
            short, masked = data[1] & ~_MASKED, data[1] & _MASKED
            mask = 2 + _LENGTH_BYTES.get(short, 0)
            start = mask + (4 if masked else 0)
            end = start + (int.from_bytes(data[2:mask]) if mask > 2 else short)
            if len(data) < end <= MAX_MESSAGE_BYTES + start or len(data) < start:
                break
            if data[0] == _WHOLE_TEXT and masked and end <= MAX_MESSAGE_BYTES + start:
                self._inbox.append(apply_mask(data[start:end], data[mask:start]))
            else:
                self._delegate(data[:end])
            data = data[end:]
        self._unread = data

    def _delegate(self, data: bytes) -> None:
        self._protocol.receive_data(data)
        for event in self._protocol.events_received():
            if isinstance(event, Request):
                self._protocol.send_response(self._protocol.accept(event))
                self._opened = self._protocol.state is State.OPEN
            elif isinstance(event, Frame) and event.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
                self._fragments += event.data
                if event.fin:
                    self._inbox.append(bytes(self._fragments))
                    self._fragments.clear()
        self._flush()

    def _flush(self) -> None:
        self._write(b"".join(self._protocol.data_to_send()))

    def _write(self, data: bytes) -> None:
        while data:
            try:
                data = data[self._socket.send(data) :]
            except BlockingIOError:
                if not select.select([], [self._socket], [], _SEND_SECONDS)[1]:
                    raise Misbehaved("stopped reading its messages") from None
            except OSError:
                raise Disconnected from None

    def _failure(self) -> Misbehaved:
        cause = self._protocol.parser_exc
        return Misbehaved(f"broke the WebSocket protocol ({cause})") if cause else Disconnected()
