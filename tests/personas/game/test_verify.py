import gzip
import json
from pathlib import Path

import pytest

PHYSICS = Path(__file__).parents[2] / "fixtures" / "physics"
MELEE = PHYSICS.with_name("melee")
SAMPLE = PHYSICS / "ram_and_fire.jsonl.gz"


def sample_lines(sample=SAMPLE):
    return [json.loads(line) for line in gzip.decompress(sample.read_bytes()).splitlines()]


def save(lines, ending="\n", encoding="utf-8"):
    Path("copy.jsonl").write_bytes("".join(json.dumps(line) + ending for line in lines).encode(encoding))
    return "copy.jsonl"


def first_with(lines, kind):
    return next((line, event) for line in lines for event in line.get("events", []) if event["type"] == kind)


@pytest.mark.parametrize("folder", [PHYSICS, MELEE], ids=["duels", "melees"])
def test_the_arena_replays_the_fixtures(cli, folder):
    report = cli("verify", folder, "--json").json
    assert report["ok"] and report["max_error"] < 1e-9
    assert len(report["files"]) == len(list(folder.iterdir()))


@pytest.mark.parametrize(("folder", "files"), [("physics", 40), ("melee", 22)])
def test_the_arena_replays_every_recording(cli, recordings, folder, files):
    report = cli("verify", recordings / folder, "--json").json
    assert report["ok"] and report["max_error"] < 1e-9
    assert len(report["files"]) >= files


def test_a_team_message_that_went_astray_is_named(cli):
    lines = sample_lines(MELEE / "twin_messages.jsonl.gz")
    lines[2]["botOnlyEvents"][0]["to"] = [2]
    assert "turn 2: botOnlyEvents[0].to[0] is 2" in cli("verify", save(lines)).error


@pytest.mark.parametrize("field", ["x", "energy", "gunHeat", "radarDirection", "speed"])
@pytest.mark.parametrize("change", [1e-8, float("nan")])
def test_one_altered_value_is_named(cli, field, change):
    lines = sample_lines()
    lines[60]["bots"][1][field] += change
    ran = cli("verify", save(lines), "--json")
    assert f"round 1, turn 60: bots[1].{field} is" in ran.error
    assert json.loads(ran.out)["ok"] is False


def test_an_altered_recipient_is_named(cli):
    lines = sample_lines()
    line, event = first_with(lines, "BulletHitBotEvent")
    event["to"].pop()
    error = cli("verify", save(lines)).error
    assert f"turn {line['turn']}: events[" in error and "].to is" in error


def test_a_missing_event_is_named(cli):
    lines = sample_lines()
    line, event = first_with(lines, "BotHitBotEvent")
    line["events"].remove(event)
    assert f"turn {line['turn']}: events is" in cli("verify", save(lines)).error


def test_an_altered_score_is_named(cli):
    lines = sample_lines()
    lines[-1]["results"][0]["ramDamage"] += 1
    assert "ramDamage is" in cli("verify", save(lines)).error


def test_state_is_not_taken_from_later_turns(cli):
    lines = sample_lines()
    for intent in lines[5]["intents"].values():
        intent["targetSpeed"] = 0
    assert "round 1, turn 5" in cli("verify", save(lines)).error


def test_a_recording_saved_on_windows_verifies(cli):
    assert cli("verify", save(sample_lines(), "\r\n", "utf-8-sig"), "--json").json["ok"]


def test_a_truncated_recording_is_refused(cli):
    Path("cut.jsonl.gz").write_bytes(SAMPLE.read_bytes()[:9000])
    assert "truncated" in cli("verify", "cut.jsonl.gz").error
    assert "truncated" in cli("verify", save(sample_lines()[:100])).error


@pytest.mark.parametrize("content", [b"", b"hello\n", b"[1]\n", b'{"setup": 3}\n', b"\xff\xfe\x00", b"[" * 100_000])
def test_another_kind_of_file_is_refused(cli, content):
    Path("other.jsonl").write_bytes(content)
    assert "other.jsonl" in cli("verify", "other.jsonl").error
