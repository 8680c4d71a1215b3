"""Starting the server, and what it refuses."""

import asyncio
import json
import re
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from subprocess import PIPE

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from archive_server.keys import load_key
from archive_server.views import VIEWS
from console.web import listening
from console.web.app import STATIC
from console.web.safety import Site
from console.web.server import serving
from console.web.workers import MAX_LIVE_RUNS, MAX_WAITING, POOL_SIZE
from tests.processes import assert_all_end, descendants, python


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield taken.getsockname()[1]


def live_socket(url, **options):
    return connect(f"{url.replace('http', 'ws')}/console/live", proxy=None, max_queue=None, **options)


def test_a_chosen_port_that_is_busy_is_an_error_and_makes_no_file(cli, busy_port, tmp_path):
    assert f"port {busy_port} is busy" in cli("serve", "--port", busy_port).error
    assert not list(tmp_path.iterdir())


def test_the_default_port_moves_when_it_is_busy(busy_port, monkeypatch, tmp_path):
    monkeypatch.setattr(listening, "DEFAULT_PORT", busy_port)
    with serving(tmp_path / "personas.db") as console:
        assert console.url.startswith("http://127.0.0.1:")
        assert not console.url.endswith(f":{busy_port}")
        assert httpx.get(console.url, trust_env=False).status_code == 200


def test_serve_refuses_what_it_cannot_serve(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("not an archive, and to be left as it is")
    assert "is not a Personas archive" in cli("serve", "--port", 0, "--archive", "notes.txt").error
    assert "not a URL" in cli("serve", "--archive", "http://127.0.0.1:1").error
    assert "from 0 to 65535" in cli("serve", "--port", 70000).error
    assert "host is empty" in cli("serve", "--host", "").error
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_serve_prints_its_address_and_leaves_no_worker_behind(archive_file, ending):
    with python("-m", "console", "serve", "--port", 0, stdout=PIPE, stderr=PIPE) as server:
        url, key = re.match(r"Console: (\S+)/ ", server.stdout.readline())[1], load_key(archive_file)
        with live_socket(url) as live:
            live.send(json.dumps({"key": key, "against": "default"}))
            assert "card" in json.loads(live.recv())
            (worker,) = descendants(server.pid)
            server.send_signal(ending)
            assert_all_end([worker])
        assert "Traceback" not in server.communicate()[1]
    assert server.returncode == (0 if ending == signal.SIGTERM else -ending)


def test_only_the_pages_own_files_are_served_without_the_key(http):
    del http.headers["Authorization"]
    for path in ("/personas", "/console/replay", *(f"/console/{name}" for name in VIEWS)):
        assert http.get(path).status_code == 401, path
    assert http.post("/console/epoch", json={"previous": 1}).status_code == 401
    for path in ("/", "/static/js/main.js"):
        policy = http.get(path).raise_for_status().headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_the_pages_name_no_other_site():
    addresses = {
        found for path in STATIC.rglob("*.*") for found in re.findall(r"https?://[^\s\"')]+", path.read_text())
    }
    assert addresses == {"http://www.w3.org/2000/svg"}


def test_foreign_hosts_and_origins_are_refused_even_with_the_key(http, console, archive):
    for headers in (
        {"Host": "elsewhere.test"},
        {"Host": "[bad"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "null"},
    ):
        assert http.get("/", headers=headers).status_code == 403
        assert http.post("/personas/pin", json={"persona": 1}, headers=headers).status_code == 403
    assert archive.overview().pin is None
    assert http.get("/personas", headers={"Host": "LOCALHOST:1", "Origin": "http://localhost:1"}).status_code == 200
    with pytest.raises(InvalidStatus, match="403"), live_socket(console.url, origin="http://elsewhere.test"):
        pass


@given(
    st.sampled_from(["localhost", "127.0.0.1", "a"]),
    st.from_regex(r"\.[a-z0-9.-]*[a-z]", fullmatch=True),
    st.booleans(),
)
def test_no_name_that_merely_begins_like_ours_is_answered(start, domain, on_loopback):
    assert not Site(frozenset({"localhost"}), on_loopback).answers_to(f"{start}{domain}:8765")


def test_an_allowed_host_is_answered(tmp_path):
    with serving(tmp_path / "personas.db", port=0, allowed_hosts=["Breeder.test"]) as console:
        assert httpx.get(console.url, headers={"Host": "breeder.test"}, trust_env=False).status_code == 200


@pytest.mark.parametrize(("greeting", "reason"), [('{"key": "guess"}', "not the archive's key"), (b"\xff", "JSON")])
def test_a_live_run_needs_the_key(console, greeting, reason):
    with live_socket(console.url) as live:
        live.send(greeting)
        assert reason in json.loads(live.recv())["error"]


def test_live_runs_are_limited_in_number(console):
    with ExitStack() as stack:
        answers = []
        for _ in range(MAX_LIVE_RUNS + 1):
            live = stack.enter_context(live_socket(console.url))
            live.send(json.dumps({"key": console.key, "against": "default"}))
            answers.append(json.loads(live.recv()))
    assert all("card" in answer for answer in answers[:-1])
    assert "open already" in answers[-1]["error"]


def test_a_crowd_of_replays_is_turned_away_while_the_archive_answers(http):
    query = {"first": "4", "second": "2", "rounds": 1}
    with ThreadPoolExecutor(20) as threads:
        replays = [threads.submit(http.get, "/console/replay", params=query) for _ in range(20)]
        assert http.get("/personas").status_code == 200
    statuses = [replay.result().status_code for replay in replays]
    assert set(statuses) == {200, 429}
    assert statuses.count(200) >= POOL_SIZE + MAX_WAITING


def test_a_request_that_outlasts_the_server_is_refused_without_a_traceback(tmp_path, monkeypatch, caplog):
    asked = threading.Event()

    async def for_ever(self, task):
        asked.set()
        await asyncio.Event().wait()

    monkeypatch.setattr("console.web.workers.ConsoleWorkers.ask", for_ever)
    monkeypatch.setattr("console.web.server._SHUTDOWN_GRACE_SECONDS", 0.1)
    with ThreadPoolExecutor() as threads:
        with serving(tmp_path / "personas.db", port=0) as console:
            options = {"headers": {"Authorization": f"Bearer {console.key}"}, "trust_env": False, "timeout": 30}
            answer = threads.submit(httpx.get, f"{console.url}/console/bot?who=default&kind=classic", **options)
            assert asked.wait(30), answer.result().text
        assert answer.result().json() == {"error": "the server is stopping"}
    assert not any(each.exc_info for each in caplog.records)
