"""A client's way to a server."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

from archive_server.errors import BY_STATUS, ArchiveError, Unavailable

_adapter = cache(TypeAdapter)


class HttpLink:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http
        self.location = str(http.base_url).rstrip("/")

    def get(self, path: str, answer: Any, query: Mapping[str, str]) -> Any:
        return self._request("GET", path, answer, params=query)

    def post(self, path: str, answer: Any, body: BaseModel, slow: bool) -> Any:
        headers, timeout = {"Content-Type": "application/json"}, None if slow else self._http.timeout
        return self._request("POST", path, answer, content=to_json(body), headers=headers, timeout=timeout)

    def download(self, destination: Path) -> None:
        with destination.open("wb") as file:
            file.writelines(self.stream("/personas/backup", "application/vnd.sqlite3", {}))

    def stream(self, path: str, media_type: str, query: Mapping[str, str]) -> Iterator[bytes]:
        with self._reaching(), self._http.stream("GET", path, params=query, timeout=None) as response:
            if not response.is_success:
                response.read()
                raise self._refusal(response)
            if response.headers.get("content-type", "").partition(";")[0] != media_type:
                raise self._stranger()
            yield from response.iter_bytes()

    def _request(self, method: str, path: str, answer: Any, **options: Any) -> Any:
        with self._reaching():
            response = self._http.request(method, path, **options)
        if not response.is_success:
            raise self._refusal(response)
        try:
            return _adapter(answer).validate_json(response.content)
        except ValidationError as error:
            raise self._stranger() from error

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            cause = str(error) or type(error).__name__
            raise Unavailable(f"cannot reach the archive at {self.location}: {cause}") from error

    def _refusal(self, response: httpx.Response) -> ArchiveError:
        kind = Unavailable if response.is_server_error else BY_STATUS.get(response.status_code, ArchiveError)
        try:
            return kind(_adapter(dict[str, str]).validate_json(response.content)["error"])
        except (ValidationError, KeyError):
            if response.is_server_error:
                return Unavailable(f"{self.location} answered HTTP {response.status_code}")
            return ArchiveError(f"{self.location} answered HTTP {response.status_code}; is it a Personas archive?")

    def _stranger(self) -> ArchiveError:
        return ArchiveError(f"{self.location} does not answer as a Personas archive of this release")


def connect(location: str, key: str | None, timeout: float) -> httpx.Client:
    try:
        url = httpx.URL(location)
    except httpx.InvalidURL as error:
        raise ArchiveError(f"the archive's address is not valid: {error}") from error
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise ArchiveError("an archive's address looks like http://HOST:PORT")
    key = key or url.fragment.removeprefix("key=")  # the address that `serve` prints carries the key
    return httpx.Client(
        base_url=url.copy_with(fragment=None, query=None, userinfo=b""),
        headers={b"Authorization": f"Bearer {key}".encode()} if key else None,
        timeout=httpx.Timeout(timeout, connect=min(timeout, 5)),
        transport=_transport(url),
    )


def _transport(url: httpx.URL) -> httpx.HTTPTransport:
    """Left to itself, httpx sets up every proxy in the environment, and raises for one that it would never use."""
    # A proxy set for the internet must not be handed the key to a server on this machine.
    if url.host in ("localhost", "127.0.0.1", "::1"):
        return httpx.HTTPTransport(trust_env=False)
    proxies = getproxies()
    kind = next((kind for kind in (url.scheme, "all") if kind in proxies), None)
    if kind is None or proxy_bypass(url.netloc.decode()):
        return httpx.HTTPTransport()
    try:
        return httpx.HTTPTransport(proxy=proxies[kind] if "://" in proxies[kind] else f"http://{proxies[kind]}")
    except (ImportError, ValueError, httpx.InvalidURL):
        raise ArchiveError(
            f"the proxy in {kind.upper()}_PROXY cannot be used: name an HTTP proxy, add {url.host} to NO_PROXY, "
            "or for SOCKS 5 install httpx[socks]"
        ) from None
