import os
import random
import socket
import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from archive_server.api import MAX_BODY_BYTES, api_routes
from archive_server.client import ArchiveClient
from archive_server.errors import ArchiveError, Unavailable, WrongKey
from archive_server.http_link import HttpLink
from archive_server.keys import key_path, load_key
from tests.archive_server.builders import KEY, api_server, blocks, campaign, elite_ids, persona, post, send


@pytest.fixture
def url(archive, tmp_path):
    with api_server(tmp_path / "personas.db") as address:
        yield address


def test_200_concurrent_posts_leave_each_sample_once_and_the_right_elite(archive, url):
    campaigns = {number: campaign(0.3 + number / 100) for number in range(35)}
    posts = [
        post(persona(each), samples[at : at + 10]) for each, samples in campaigns.items() for at in (0, 10, 20, 30)
    ]
    rng = random.Random(0)
    posts += rng.choices(posts, k=60)
    rng.shuffle(posts)
    with ArchiveClient.open(url, key=KEY) as remote, ThreadPoolExecutor(32) as threads:
        # Every fifth goes straight to the file, as another process's would.
        receipts = list(threads.map(lambda each: (remote if each[0] % 5 else archive).post(each[1]), enumerate(posts)))
    assert (len(receipts), sum(each.accepted for each in receipts)) == (200, 1400)
    with closing(sqlite3.connect("personas.db")) as db:
        stored = sorted(seed for (seed,) in db.execute("SELECT seed FROM samples"))
    assert stored == sorted(sample.seed for samples in campaigns.values() for sample in samples)
    assert archive.profile("tank-strong").genome["genes"]["distance"] == 300.34


def test_every_route_needs_the_key(url):
    with httpx.Client(base_url=url, trust_env=False) as http:
        for method, path in [(method, each.path) for each in api_routes(None) for method in each.methods]:
            for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": b"Bearer \xff"}):
                assert http.request(method, path, headers=headers, json={}).status_code == 401
    with pytest.raises(WrongKey, match="PERSONAS_KEY"), ArchiveClient.open(url) as remote:
        remote.overview()


def test_the_printed_address_signs_in_without_showing_its_key(url):
    with ArchiveClient.open(f"{url}/#key={KEY}") as remote:
        assert (remote.overview().epoch, remote.location) == (1, url)


GOOD = post(persona(1), blocks(1, 0.5)[:1]).model_dump_json()


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (GOOD.replace('"share":0.5', '"share":NaN'), 400, "share"),
        (GOOD.replace('"share":0.5', '"share":"0.5"'), 400, "share"),
        (GOOD.replace('"distance":300.01', '"distance":NaN'), 400, "finite"),
        (GOOD.replace('"opponent":0', '"opponent":10'), 400, "numbered 0 to 9"),
        (GOOD.replace('"soak"', '"my-laptop"'), 400, "finder"),
        (GOOD[:-5], 400, "JSON"),
        ("[" * 100_000, 400, "recursion limit"),
        (" " * (MAX_BODY_BYTES + 1), 413, "at most"),
        (iter([b" " * MAX_BODY_BYTES, b" "]), 413, "at most"),
    ],
    ids=range(9),
)
def test_a_bad_body_gets_one_line_and_changes_nothing(archive, url, body, status, reason):
    headers = {"Authorization": f"Bearer {KEY}"}
    response = httpx.post(f"{url}/personas/result", content=body, headers=headers, trust_env=False)
    assert (response.status_code, archive.learners()) == (status, [])
    assert reason in response.json()["error"]


def test_a_reply_lost_after_the_commit_is_sent_again_and_counted_once(archive, url):
    lost = []

    def lose_the_first(response):
        if not lost:
            lost.append(response)
            raise httpx.ReadError("connection reset")

    options = {"headers": {"Authorization": f"Bearer {KEY}"}, "event_hooks": {"response": [lose_the_first]}}
    with httpx.Client(base_url=url, trust_env=False, **options) as http:
        receipt = ArchiveClient(HttpLink(http), url, patience=60).post(post(persona(1), campaign(0.5)))
    assert (receipt.duplicates, receipt.samples, elite_ids(archive)) == (40, 40, {"tank-strong": 1})


def test_an_absent_server_is_tried_again_and_then_reported():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with ArchiveClient.open(f"http://127.0.0.1:{unanswered.getsockname()[1]}", patience=2) as remote:
            waits = []
            remote.on_retry = waits.append
            with pytest.raises(Unavailable, match="cannot reach"):
                remote.overview()
    assert waits


@pytest.fixture
def proxy_address(monkeypatch):
    """Where nothing answers. No other proxy is set."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{deaf.getsockname()[1]}"


def as_if_elsewhere(url):
    """A spelling of loopback that the client takes for another machine."""
    return f"{url.replace('127.0.0.1', '127.1')}/#key={KEY}"


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
def test_a_socks_proxy_is_refused_by_name_and_only_where_it_applies(url, proxy_address, cli, monkeypatch, scheme):
    monkeypatch.setitem(sys.modules, "socksio", None)  # which httpx needs for SOCKS, and we do not install
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hush@{proxy_address}")
    refusal = cli("grid", "--archive", as_if_elsewhere(url)).error
    assert "ALL_PROXY" in refusal and "NO_PROXY" in refusal and "hush" not in refusal
    assert cli("grid", "--archive", f"{url}/#key={KEY}").status == 0
    monkeypatch.setenv("NO_PROXY", "127.1")
    assert cli("grid", "--archive", as_if_elsewhere(url)).status == 0


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_an_http_proxy_stands_before_another_machine(url, proxy_address, monkeypatch, scheme):
    monkeypatch.setenv("http_proxy", scheme + proxy_address)
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy_address}")
    with pytest.raises(Unavailable, match="cannot reach"), ArchiveClient.open(as_if_elsewhere(url)) as remote:
        remote.overview()


@pytest.mark.parametrize("address", ["ftp://127.0.0.1", "http://", "http://127.0.0.1:port", "http://127.0.0.1:99999"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(ArchiveError, match="address"), ArchiveClient.open(address):
        pass


def test_a_downloaded_backup_is_the_archive(archive, url, tmp_path):
    send(archive, persona(1), campaign(0.5))
    with ArchiveClient.open(url, key=KEY) as remote:
        remote.download(tmp_path / "copy.db")
    with ArchiveClient.open("copy.db") as copy:
        assert copy.overview() == archive.overview()


def test_the_key_is_made_once_for_its_owner_alone_unless_it_is_set(monkeypatch):
    path = Path("personas.db")
    with ThreadPoolExecutor(8) as threads:
        (key,) = set(threads.map(load_key, [path] * 8))
    assert os.listdir() == ["personas.db.key"]
    assert stat.S_IMODE(key_path(path).stat().st_mode) == 0o600
    key_path(path).write_text(f"\ufeff {key}\r\n", encoding="utf-8")
    assert load_key(path) == key
    monkeypatch.setenv("PERSONAS_KEY", "chosen")
    assert load_key(path) == "chosen"
