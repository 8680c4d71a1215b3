import math
import socket
from xml.etree import ElementTree

import pytest
from robocode_tank_royale.bot_api import BotInfo

from personas.bot.session import Server, Session
from personas.errors import PersonasError
from personas.genome import Genome
from personas.persona import Persona
from tests.personas.bot.transcript import recorded, replaying, short_game, vanish

COMMANDS = ("targetSpeed", "turnRate", "gunTurnRate", "radarTurnRate")


class Log:
    def __init__(self):
        self.outcomes, self.lines = [], []

    def fly(self, url, genes=(), **server):
        persona, info = Persona(Genome(dict(genes))), BotInfo("Test", "1", ["A test"])
        session = Session(
            Server(url, **server), info, choose=lambda _: persona, report=self.outcomes.append, say=self.lines.append
        )
        session.fly()
        return self


def test_the_bot_answers_every_turn_of_the_official_servers_transcript():
    with replaying(recorded()[1:]) as server:
        log = Log().fly(server.url)
    assert len(server.answers) == 3607
    for _, intent in server.answers:
        assert intent["type"] == "BotIntent"
        assert all(math.isfinite(intent[command]) for command in COMMANDS)
        assert (intent["fireAssist"], intent["stdOut"]) == (False, None)
    assert len({intent["gunTurnRate"] for _, intent in server.answers}) > 100
    (outcome,) = log.outcomes
    assert (outcome.finished, outcome.rounds, outcome.score, outcome.skipped_turns) == (True, 2, 92, 0)
    assert not any("warning" in line for line in log.lines)


def test_it_flies_with_the_melee_genes_that_it_is_given_and_reports_the_persona_that_was_chosen():
    duellist, asked, outcomes = Persona(Genome()), [], []

    def fit(game, genome):
        asked.append(game.name)
        return genome.replace({"melee": "on"})

    def radar(**given):
        steps = short_game(turns=60)
        for step in steps:
            step.get("botState", {})["enemyCount"] = 9
        with replaying(steps) as server:
            info = BotInfo("Test", "1", ["A test"])
            Session(
                Server(server.url), info, choose=lambda _: duellist, report=outcomes.append, say=print, **given
            ).fly()
        return [intent["radarTurnRate"] for _, intent in server.answers]

    assert set(map(abs, radar(fit=fit))) == {45} != set(map(abs, radar()))
    assert asked == ["melee"] and outcomes[0].persona == duellist


def test_an_observer_connection_names_the_opponent_and_gives_the_share():
    with replaying(short_game(), controller_secret="c") as server:
        (outcome,) = Log().fly(server.url, observe=True, observer_secret="c").outcomes
    assert (outcome.opponent, outcome.placing.share) == ("Ram Fire 1.0", pytest.approx(92 / (92 + 223)))


def test_without_the_controller_secret_no_share_is_made_up():
    with replaying(short_game(), controller_secret="c") as server:
        log = Log().fly(server.url, observe=True)
    assert (log.outcomes[0].placing, log.outcomes[0].score) == (None, 92)
    assert any("CONTROLLER_SECRET" in line for line in log.lines)


def test_skipped_turns_and_another_behaviour_version_are_reported():
    steps = short_game()
    steps.insert(3, {"type": "SkippedTurnEvent", "turnNumber": 1})
    with replaying(steps, greeting={"behaviorVersion": 2}) as server:
        log = Log().fly(server.url)
    assert "skipped turns: 1" in str(log.outcomes[0])
    assert any("behaviorVersion is 2" in line for line in log.lines)


def test_failures_to_join_are_named():
    with replaying([], bot_secret="right") as server:
        with pytest.raises(PersonasError, match=r"Invalid secret.*SERVER_SECRET"):
            Log().fly(server.url, secret="wrong")
        Log().fly(server.url, secret="right")
    with socket.socket() as deaf, pytest.raises(PersonasError, match="the connection was refused"):
        deaf.bind(("127.0.0.1", 0))
        Log().fly(f"ws://127.0.0.1:{deaf.getsockname()[1]}")
    for url in ("localhost:7654", "ws://", "ws://127.0.0.1:port"):
        with pytest.raises(PersonasError, match="is no server address"):
            Log().fly(url)


@pytest.mark.parametrize(
    ("ending", "complaint"),
    [
        (vanish, "lost the server"),
        (lambda connection: connection.close(1001), "lost the server"),
        (lambda connection: connection.send("{"), "cannot use"),
    ],
)
def test_a_server_lost_in_mid_battle_loses_no_whole_round(ending, complaint):
    log = Log()
    with (
        replaying([*short_game(), *short_game()[:-2], ending]) as server,
        pytest.raises(PersonasError, match=complaint),
    ):
        log.fly(server.url)
    assert [(each.finished, each.rounds, each.score) for each in log.outcomes] == [(True, 2, 92), (False, 1, 38)]


def test_an_aborted_battle_counts_as_far_as_it_went():
    with replaying([*short_game()[:-2], *short_game()]) as server:
        assert [(each.finished, each.rounds) for each in Log().fly(server.url).outcomes] == [(False, 1), (True, 2)]


def standing_among(enemies, turns, *, debugging=False):
    """A bot that stands at (400, 300) and sees the enemies that `enemies(turn)` places, as {id: (x, y, energy)}."""
    started, round_started, first = recorded()[1:4]
    steps = [started, round_started]
    for turn in range(1, turns + 1):
        scans = [
            {"type": "ScannedBotEvent", "turnNumber": turn, "scannedByBotId": 1, "scannedBotId": bot}
            | {"x": x, "y": y, "energy": energy, "direction": 0.0, "speed": 0.0}
            for bot, (x, y, energy) in enemies(turn).items()
        ]
        me = {"x": 400.0, "y": 300.0, "gunDirection": 0.0, "enemyCount": len(scans), "isDebuggingEnabled": debugging}
        steps.append(first | {"turnNumber": turn, "botState": first["botState"] | me, "events": scans})
    return [*steps, *recorded()[-2:]]


def test_in_a_melee_it_aims_at_the_nearest_enemy_and_then_at_the_survivor():
    north, south, far = (400.0, 400.0, 100.0), (400.0, 100.0, 100.0), (780.0, 300.0, 100.0)
    with replaying(standing_among(lambda turn: {2: south, 4: far} | ({3: north} if turn < 30 else {}), 60)) as server:
        Log().fly(server.url, {"gun": "head-on"})
    intents = [intent for _, intent in server.answers]
    assert intents[25]["gunTurnRate"] > 0 > intents[59]["gunTurnRate"]
    assert {intent["radarTurnRate"] for intent in intents[48:56]} == {45}


@pytest.mark.parametrize("mover", ["surf", "heat", "strafe"])
def test_debug_graphics_are_drawn_only_when_asked_for(mover):
    def shooter(turn):
        return {2: (100.0, 100.0, 100.0 if turn < 35 else 98.0)}

    for debugging in (False, True):
        with replaying(standing_among(shooter, 40, debugging=debugging)) as server:
            Log().fly(server.url, {"mover": mover})
        graphics = server.answers[-1][1]["debugGraphics"]
        if debugging:
            assert {"line", "circle"} <= {shape.tag.partition("}")[2] for shape in ElementTree.fromstring(graphics)}
        else:
            assert graphics is None


@pytest.mark.parametrize(
    ("variable", "scheme"), [("https_proxy", "http"), ("https_proxy", "socks5"), ("ALL_PROXY", "socks5")]
)
def test_a_proxy_for_the_web_is_not_used(monkeypatch, variable, scheme):
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as deaf, replaying(short_game()) as server:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}")
        (outcome,) = Log().fly(server.url, observe=True).outcomes
    assert outcome.opponent == "Ram Fire 1.0"


@pytest.mark.parametrize("rows", [{"Ram Fire": {"id": 1, "isTeam": True}}, {"Crazy": {"id": 7, "isTeam": True}}])
def test_a_team_is_not_looked_up_by_a_bots_id(monkeypatch, rows):
    def with_teams(name="bot"):
        messages = recorded(name)
        for message in messages if name == "observer" else []:
            for row in message.get("results", []):
                row |= rows.get(row["name"], {})
        return messages

    monkeypatch.setattr("tests.personas.bot.transcript.recorded", with_teams)
    with replaying(short_game()) as server:
        (outcome,) = Log().fly(server.url, observe=True).outcomes
    assert (outcome.opponent, outcome.placing.share) == ("Ram Fire 1.0", pytest.approx(92 / (92 + 223)))
