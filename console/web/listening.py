"""Claiming the console's port, before anything else is touched."""

import errno
import os
import socket

from personas.errors import PersonasError

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8765
_ANY_FREE_PORT = 0
_HIGHEST_PORT = 65535
_RESERVED_BY_WINDOWS = 10013  # WSAEACCES: Hyper-V and WSL set ranges of ports aside


class PortBusyError(PersonasError):
    """Another program listens on the port."""


def listen(host: str, port: int | None) -> socket.socket:
    """A listening socket. A chosen port is that port or an error; with none, the default moves aside if it is busy."""
    if port is not None:
        return _bind(host, port)
    try:
        return _bind(host, DEFAULT_PORT)
    except PortBusyError:
        return _bind(host, _ANY_FREE_PORT)


def url_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _bind(host: str, port: int) -> socket.socket:
    if not 0 <= port <= _HIGHEST_PORT:
        raise PersonasError(f"a port is a number from 0 to {_HIGHEST_PORT}, not {port}")
    if not host.strip():  # The system would take this for "every interface".
        raise PersonasError("the host is empty; give an address such as 127.0.0.1")
    try:
        family, _, _, _, address = socket.getaddrinfo(host.strip(), port, type=socket.SOCK_STREAM)[0]
    except (socket.gaierror, UnicodeError) as error:
        raise PersonasError(f"cannot listen on {host!r}: it is no address or known host name") from error
    try:
        listener = socket.create_server(address[:2], family=family, backlog=2048)
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, _RESERVED_BY_WINDOWS):
            raise PortBusyError(f"port {port} is busy; choose another, or omit --port for a free one") from error
        raise PersonasError(f"cannot listen on {host!r}, port {port}: {os.strerror(error.errno or 0)}") from error
    # asyncio sets this only on sockets that it made itself; without it each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
