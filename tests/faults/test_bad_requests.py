"""Generated malformed requests against every route of a real server."""

import copy
import http.client
import json
import shutil
import sqlite3
from contextlib import closing
from urllib.parse import quote, urlencode, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from archive_server.api import MAX_BODY_BYTES, api_routes
from archive_server.gauntlets import recordings_folder
from archive_server.views import view_routes
from console.web.server import serving
from console.web.tasks import task_routes
from personas.genome import GENOME_SCHEMA
from tests.console.web.family import gauntlet

ROUTES = [*api_routes(None), *view_routes(None), *task_routes(None, None)]
GETS = [route.path for route in ROUTES if "GET" in route.methods]
POSTS = [route.path for route in ROUTES if "POST" in route.methods]
LEARNER = "0123456789ab"
GAUNTLET = gauntlet(1, opponents=1)

# As JSON text. No field takes the first kind; the second kind is right for some fields and absurd for others.
NEVER_RIGHT = [
    "NaN",
    "-Infinity",
    "1e999",
    "[[1]]",
    '{"no such": {"": []}}',
    '"\\ud800"',
    "9" * 5000,
    "[" * 300 + "]" * 300,
]
ODD = [
    "null",
    "true",
    "-1",
    "0",
    "0.5",
    "1e308",
    str(2**63),
    str(-(2**63) - 1),
    "9" * 400,
    "[]",
    "{}",
    '""',
    '"\\u0000"',
]
ODD += [json.dumps(text) for text in ("'; DROP TABLE samples; --", "1", "x" * 5000, "‮\U0001f916")]

SOUND_QUERY = {"who": 1, "epoch": 1, "number": 1, "limit": 5, "skip": 1, "table": "samples"}
SPECIAL_QUERIES = {
    "/personas/backup": [{"epoch": 1}],
    "/personas/probes": [{"cell": "tank-strong", "limit": 5}],
    "/console/bot": [{"who": "spinner", "kind": "java"}],
    "/console/portraits": [{"ids": 1}],
    "/console/compare": [{"first": 1, "second": "default"}],
    "/console/recording": [{"gauntlet": GAUNTLET.id, "recording": GAUNTLET.rows[0].recording}],
    "/console/replay": [
        {"sample": 1, "round": 1},
        {"first": "default", "second": "default", "rounds": 1, "seed": 1, "side": 0},
    ],
}
BAD_QUERY_VALUES = ["", "0", "-1", "1.5", "999999", str(2**63), "9" * 5000, "%00", "%ff", "%ed%a0%80", "%C2%B2", "nan"]
BAD_QUERY_VALUES += [
    quote(text) for text in ("' OR 1=1 --", "#", "#" + "9" * 30, "Tank-Strong #²", "%", "no/such/file")
]


class Server:
    def __init__(self, console, db):
        self.key, self.port, self._db = console.key, urlsplit(console.url).port, db

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120))

    def data_version(self):
        """It changes whenever another connection commits a change."""
        return self._db.execute("PRAGMA data_version").fetchone()

    def ask(self, method, path, body=None, **headers):
        """The status and the body, after checking what holds of every answer."""
        before = self.data_version()
        with self.connect() as connection:
            connection.request(method, path, body, {"Authorization": f"Bearer {self.key}", **headers})
            response = connection.getresponse()
            answer = response.read()
        request = f"{method} {path[:200]} {str(body)[:2000]} gave {response.status} {answer[:200]}"
        assert response.status < 500, request
        if response.status >= 400 or method != "POST":
            assert self.data_version() == before, request
        return response.status, answer

    def get(self, path):
        status, answer = self.ask("GET", path)
        assert status == 200, answer
        return json.loads(answer)

    def sound_bodies(self):
        epoch = self.get("/personas/epoch")
        spec = epoch["spec"]
        genome = {"schema": GENOME_SCHEMA, "genes": {"distance": 300.0, "gun": "linear"}}
        persona = {"genome": genome, "skill": "weak", "target": "tank", "parents": [], "emitter": "user"}
        figures = {"share": 0.5, "survival": 0.5, "distance": 300.0, "power": 1.0, "turns": 900}
        sample = {"opponent": 0, "seed": 1, "held_out": False, **figures}
        live = {"id": LEARNER, "persona": 1, "finder": "linux", "opponent": "Walls", "rounds": 3, "rounds_won": 1}
        return {
            "/personas/result": {
                **{name: spec[name] for name in ("behaviour_version", "genome_schema", "golden_digest")},
                **{"epoch": epoch["number"], "learner": LEARNER, "finder": "soak"},
                "runs": [
                    {"persona": persona, "job": "mutate", "samples": [sample]},
                    {"persona": 1, "samples": [{**sample, "seed": 2}]},
                ],
            },
            "/personas/live": {"results": [{**live, "score": 10.0, "share": 0.5, "skipped_turns": 0}]},
            "/personas/epoch": {
                "previous": epoch["number"],
                "spec": {**spec, "panel": [{**spec["panel"][0], "genome": genome}]},
                "candidates": [{**persona, "parents": [1]}],
            },
            "/personas/duels": {
                "golden_digest": spec["golden_digest"],
                "learner": LEARNER,
                "duels": [{"persona": 1, "opponent": opponent, "seed": 1, "share": 0.5} for opponent in ("miser", 1)],
            },
            "/personas/counters": {
                "role": "tank",
                "epoch": epoch["number"],
                "leaders": [{"genome": genome, "battles": 2.0, "share": 0.5}],
            },
            "/personas/candidates": {"personas": [persona]},
            "/personas/gauntlets": GAUNTLET.model_dump(mode="json"),
            "/personas/trials": {
                "trial": {"id": LEARNER, "kind": "ab", "plan": LEARNER, "seed": 1, "title": "A", "time": 1.0},
                "battles": [{"bout": LEARNER, "result": "{}", "note": ""}],
            },
            "/personas/trials/forget": {"id": LEARNER},
            "/personas/prune": {},
            "/personas/pin": {"persona": persona},
            "/personas/settings": {"learning": True, "mutation_size": 0.2, "blocks_per_child": 2},
            "/personas/learners": {"learner": LEARNER, "set_aside": False},
            "/console/epoch": {"previous": epoch["number"], "objective": "share", "add_elites": False},
        }

    def post_sound(self, path):
        status, answer = self.ask("POST", path, json.dumps(self.sound_bodies()[path]))
        assert status == 200, answer


@pytest.fixture
def server(cheap_archive, tmp_path):
    path = shutil.copy(cheap_archive, tmp_path / "personas.db")
    with serving(path, port=0) as console, closing(sqlite3.connect(path)) as db:
        server = Server(console, db)
        server.post_sound("/personas/pin")
        server.post_sound("/personas/result")
        server.post_sound("/personas/gauntlets")
        recordings_folder(path, GAUNTLET.id).mkdir(parents=True)
        (recordings_folder(path, GAUNTLET.id) / GAUNTLET.rows[0].recording).touch()
        yield server


def places(value, place=()):
    yield place
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*place, step))


def with_text_at(body, place, text):
    holder = root = {"body": copy.deepcopy(body)}
    *steps, last = "body", *place
    for step in steps:
        holder = holder[step]
    holder[last] = "<here>"
    return json.dumps(root["body"]).replace('"<here>"', text)


def test_every_post_route_has_a_sound_body_to_spoil(server):
    assert set(server.sound_bodies()) == set(POSTS)
    for path in POSTS:
        server.post_sound(path)


@pytest.mark.parametrize("path", POSTS)
def test_a_body_with_one_bad_value_is_refused(server, path):
    body = server.sound_bodies()[path]
    for place in places(body):
        for text in NEVER_RIGHT:
            status, answer = server.ask("POST", path, with_text_at(body, place, text))
            assert status >= 400, (place, text[:20])
            assert json.loads(answer)["error"]


@pytest.mark.parametrize("path", POSTS)
def test_an_odd_value_is_refused_or_does_no_harm(server, path):
    body = server.sound_bodies()[path]
    for place in places(body):
        for text in ODD:
            if server.ask("POST", path, with_text_at(body, place, text))[0] == 200 and path.endswith("epoch"):
                server.post_sound("/personas/result")
                body["previous"] = server.sound_bodies()[path]["previous"]
    for view in GETS:
        server.ask("GET", f"{view}?who=1")


@pytest.mark.parametrize("path", GETS)
def test_bad_queries(server, path):
    for sound in SPECIAL_QUERIES.get(path, [SOUND_QUERY]):
        assert server.ask("GET", f"{path}?{urlencode(sound)}")[0] == 200
        for name in sound:
            for value in BAD_QUERY_VALUES:
                server.ask(
                    "GET", f"{path}?" + "&".join(f"{key}={item}" for key, item in (sound | {name: value}).items())
                )


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@settings(max_examples=100)
@given(st.data())
def test_arbitrary_values_and_cut_off_bodies(server, data):
    path = data.draw(st.sampled_from([path for path in POSTS if not path.endswith("epoch")]))  # those fight battles
    body = server.sound_bodies()[path]
    text = with_text_at(body, data.draw(st.sampled_from(list(places(body)))), json.dumps(data.draw(json_values)))
    server.ask("POST", path, text)
    whole = json.dumps(body).encode()
    spoiled = whole[: data.draw(st.integers(0, len(whole) - 1))] + b"\xff" * data.draw(st.integers(0, 1))
    assert server.ask("POST", path, spoiled)[0] == 400


def test_every_route_needs_the_key(server):
    bodies = server.sound_bodies()
    for method, path in [*(("GET", path) for path in GETS), *(("POST", path) for path in POSTS)]:
        for credentials in ("", "Bearer", "Bearer \xe9", f"Basic {server.key}", f"Bearer {server.key[:-1]}"):
            body = json.dumps(bodies[path]) if method == "POST" else None
            assert server.ask(method, path, body, Authorization=credentials)[0] == 401


def test_wrong_methods_paths_and_headers(server):
    for path in {*GETS, *POSTS, "/", "/static/index.html"}:
        for method in ("PUT", "DELETE", "PATCH", "OPTIONS", "BREW"):
            assert server.ask(method, path)[0] >= 400
    for path in ("/%00", "/static/%00", "/static/%ff", "/static/" + "x" * 5000, "/static/../app.py", "/personas//"):
        assert server.ask("GET", path)[0] != 200
    for path in ("/", "/static/index.html", "/personas", "/personas/backup"):
        for header in ("Host", "Origin", "Range", "If-None-Match", "If-Modified-Since", "Upgrade", "Content-Length"):
            for value in ("", "[", "\xff", "bytes=9-1", "-1", "9" * 5000):
                server.ask("GET", path, **{header: value})


@pytest.mark.parametrize("path", POSTS)
def test_oversized_and_deep_bodies_are_refused_without_waiting_for_the_rest(server, path):
    assert server.ask("POST", path, b"", **{"Content-Length": str(MAX_BODY_BYTES + 1)})[0] == 413
    endless = b"%x\r\n%b\r\n" % (MAX_BODY_BYTES + 1, b" " * (MAX_BODY_BYTES + 1))
    assert server.ask("POST", path, endless, **{"Transfer-Encoding": "chunked"})[0] == 413
    for opening in (b"[", b'{"a":'):
        assert server.ask("POST", path, opening * 300_000)[0] == 400


def test_the_live_socket_refuses_a_bad_greeting(server):
    before = server.data_version()
    greeting = {"key": server.key, "against": "default"}
    spoiled = [with_text_at(greeting, place, text) for place in places(greeting) for text in NEVER_RIGHT]
    for message in [*spoiled, b"\xff", "", '{"key": "\\u00e9"}']:
        with connect(f"ws://127.0.0.1:{server.port}/console/live", proxy=None) as socket:
            socket.send(message)
            try:
                assert json.loads(socket.recv(60))["error"]
            except ConnectionClosed as closed:
                assert closed.rcvd.code == 1009  # too big
    assert server.data_version() == before
