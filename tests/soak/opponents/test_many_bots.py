"""Melees and teams of outside bots."""

import json
from pathlib import Path

import pytest

from personas.errors import PersonasError
from soak.opponents.bout import Bout, Lineup
from soak.opponents.folder import BotFolder
from soak.opponents.hosting import fight_hosted
from soak.opponents.stock import OPPONENTS
from tests.soak.opponents.bots import write_bot
from tests.soak.opponents.test_spar import api_bot, recording

HUNTER = OPPONENTS["orbiter"]


def team_folder(*members, name="Pair"):
    Path(name).mkdir()
    Path(name, f"{name}.json").write_text(json.dumps({"name": name, "version": "2", "teamMembers": members}))
    return Path(name)


def test_a_melee_tells_a_dead_bot_no_more_ticks_and_counts_no_skip_for_it():
    log = Path("ticks").resolve()
    sitting = f"""def answer(tick):
    print(tick['roundNumber'], tick['turnNumber'], tick['botState']['energy'], file=open({str(log)!r}, 'a'))
    return '{{"type": "BotIntent", "firepower": 3}}' if tick['botState']['energy'] >= 0 else None"""
    sitter, circler = BotFolder.open(write_bot("Sitter", sitting)), BotFolder.open(write_bot())
    result = Bout(sitter, Lineup((HUNTER, circler, HUNTER), "field"), rounds=2, record=Path("m.battle.gz")).fight()
    assert [each and (each.name, each.skipped_turns) for each in result.conduct] == [
        ("Sitter", 0),
        None,
        ("Circler", 0),
        None,
    ]
    ticks = [line.split() for line in log.read_text().splitlines()]
    deaths = [(int(round), int(turn)) for round, turn, energy in ticks if float(energy) < 0]
    ends = [line for line in recording("m.battle.gz") if line["type"] == "RoundEndedEventForObserver"]
    assert [round for round, _ in deaths] == [1, 2]
    assert any(turn < end["turnNumber"] for (_, turn), end in zip(deaths, ends, strict=True))
    assert len(ticks) == sum(turn for _, turn in deaths)


def test_a_team_folder_fights_with_its_droid_and_its_messages_arrive():
    heard = Path("heard").resolve()
    leader = """ def run(self):
  for _ in range(9): self.broadcast_team_message('x' * 9000)
  while self.running: self.forward(20)"""
    api_bot("Leader", leader)
    droid = f"""def answer(tick):
    for event in tick['events']:
        if event['type'] == 'TeamMessageEvent':
            team = os.environ['TEAM_NAME'], os.environ['TEAM_ID']
            about = event['senderId'], len(event['message']), tick['botState']['energy'], *team
            print(*about, file=open({str(heard)!r}, 'a'))
    return ordinary(tick)"""
    source = write_bot("Drone", droid) / "Drone.py"
    source.write_text(source.read_text().replace('"name": name', '"name": name, "isDroid": True'))
    team = BotFolder.open(team_folder("Leader", "drone 1"), teams=True)
    result = Bout(HUNTER, team, rounds=1).fight()
    assert len(result.sides) == 2
    assert heard.read_text().splitlines() == ["2 9002 120.0 Pair 2"] * 9
    with pytest.raises(PersonasError, match="Drone is a droid"):
        fight_hosted(HUNTER, team.members[1], rounds=1)


def test_a_prompt_bot_is_not_called_slow_for_its_neighbour():
    pondering = "def answer(tick):\n    time.sleep(0.05 * (tick['turnNumber'] <= 40))\n    return ordinary(tick)"
    slow, prompt = BotFolder.open(write_bot("Ponder", pondering)), BotFolder.open(write_bot())
    first, second = fight_hosted(slow, prompt, rounds=1).conduct
    assert first.slow_turns - second.slow_turns >= 20


def test_a_teams_version_and_knobs_are_its_members():
    for name in "Scout", "Gunner":
        knobs = {"RANGE": {"default": 1, "low": 0, "high": 9}, name.upper(): {"default": 1, "low": 0, "high": 9}}
        (write_bot(name) / "genes.json").write_text(json.dumps(knobs))
    team = BotFolder.open(team_folder("Scout", "Gunner"), teams=True)
    changed = team.adjusted(["RANGE=2", "SCOUT=3", "OTHER=x"])
    assert [member.settings for member in changed.members] == [
        {"RANGE": 2, "SCOUT": 3, "OTHER": "x"},
        {"RANGE": 2, "OTHER": "x"},
    ]
    Path("Gunner/Gunner.py").write_text("edited")
    assert len({each.content_hash for each in (team, changed, BotFolder.open("Pair", teams=True))}) == 3


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        (["Circler", "Ghost"], "has the member 'Ghost', but no folder"),
        (["../Circler"], "but no folder"),
        (["Circler 7"], "wants Circler 7, but .* is 1"),
        (["Pair"], "is a team, and this takes one bot"),
        (["Circler"] * 40, "at most 32 bots"),
    ],
)
def test_a_bad_team_is_refused(members, complaint):
    write_bot()
    with pytest.raises(PersonasError, match=complaint):
        BotFolder.open(team_folder(*members), teams=True)


def test_a_ladder_takes_a_team_only_in_a_game_of_its_size(cli):
    Path("bots").mkdir()
    for folder in write_bot(), team_folder("Circler", "Circler"), team_folder(*["Circler"] * 3, name="Trio"):
        folder.rename(Path("bots", folder.name))
    ladder = ["ladder", "--rounds", 1, "--battles", 1, "--jobs", 1, "--json"]
    ran = cli(*ladder, "orbiter", "--game", "twin-duel", "--against", "bots")
    assert sorted(row["opponent"] for row in ran.json["entries"][0]["rows"]) == ["Circler", "Pair"]
    assert "Trio is a team of 3" in ran.err
    assert "give --game twin-duel" in cli(*ladder, "bots/Pair", "--against", "orbiter").error
    assert "is a team, and this takes one bot" in cli("gauntlet", "bots/Pair").error
