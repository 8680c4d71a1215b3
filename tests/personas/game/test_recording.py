import codecs
import gzip
import json
import os
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personas.errors import PersonasError
from personas.game.recording import MAX_LINE_BYTES, Recording, find_recordings
from tests.soak.lab.tracks import as_bytes, messages, straight, write

SOUND = as_bytes(messages(turns=20, rounds=3))


def read(path, target="Runner"):
    recording = Recording(Path(path), target)
    return recording, [played.ticks for played in recording.rounds()]


@pytest.mark.parametrize("target", ["Runner", " run ner ", "2"])
@pytest.mark.parametrize(
    "saved", [SOUND, gzip.compress(SOUND), codecs.BOM_UTF8 + SOUND.replace(b"\n", b" \r\n\r\n"), SOUND.rstrip()]
)
def test_a_recording_reads_the_same_however_it_was_saved(saved, target):
    recording, rounds = read(write("any.battle", saved), target)
    assert not recording.cut_off
    assert [list(ticks["target"]["x"]) for ticks in rounds] == [[straight(turn)[0] for turn in range(1, 21)]] * 3


@given(st.floats(0.15, 0.999), st.booleans())
def test_a_cut_off_recording_is_used_up_to_its_last_whole_round(kept, zipped):
    data = gzip.compress(SOUND, compresslevel=0) if zipped else SOUND
    data = data[: int(len(data) * kept)]
    recording, rounds = read(write("cut.battle", data))
    assert recording.cut_off == (b'"GameEndedEventForObserver"}' not in data)
    assert len(rounds) == sum(b'"RoundEndedEventForObserver", "roundNumber": %d}' % n in data for n in (1, 2, 3))
    assert all(len(ticks) == 20 for ticks in rounds)


def without_line(number):
    lines = SOUND.splitlines(keepends=True)
    return b"".join(lines[: number - 1] + lines[number:])


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "not a Tank Royale recording"),
        (b"name,score\nWalls,3\n", "not a Tank Royale battle recording"),
        (b"[" * 100_000 + b"\n", "not a Tank Royale battle recording"),
        (SOUND.decode().encode("utf-16"), "not a Tank Royale battle recording"),
        (json.dumps({"setup": {}, "scenario": "ram"}).encode() + b"\n", "physics recording"),
        (as_bytes(messages(names="ABC")), "a melee of 3 bots"),
        (as_bytes(messages(names=("Walls", "Crazy"))), r"'Walls' \(id 1\) and 'Crazy' \(id 2\)"),
        (as_bytes(messages(names=("Runner", "Runner"))), "give --target the id"),
        (SOUND + b'{"events": [' + b"{}," * 10**6 + b"{}]}\n", "limit of 200,000 values"),
        (without_line(5), "line 5: round 1, turn 5 follows round 1, turn 3"),
        (SOUND.replace(b'"x": 2500.0', b'"x": NaN', 1), "line 2: .*botStates.0.x"),
        (SOUND.replace(b"5000", b"-5", 1), "width"),
        (SOUND + SOUND, "a second battle"),
        (gzip.compress(SOUND)[:-8] + bytes(8), "damaged"),
        (gzip.compress(bytes(10 * MAX_LINE_BYTES), compresslevel=1), "limit of 4 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_else_is_refused_by_name(data, complaint):
    with pytest.raises(PersonasError, match=f"^suspect.battle.*{complaint}"):
        read(write("suspect.battle", data))


def test_a_line_of_very_many_bad_events_is_refused_in_little_memory():
    tick = list(messages())[1] | {"events": [{}] * 190_000}
    path = write("many.battle.gz", [next(messages()), tick])
    tracemalloc.start()
    with pytest.raises(PersonasError, match=r"line 2: .*events.0.type"):
        read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * 2**20


@pytest.mark.parametrize("missed", [1, 6])
def test_a_recording_that_the_gui_began_late_names_its_bots_by_their_ticks(missed):
    lines = list(messages(turns=20, rounds=3))
    for tick in lines:
        for bot in tick.get("botStates", []):
            bot.update(name=["Gunner", "Runner"][bot["id"] - 1], gunHeat=max(3 - 0.4 * tick["turnNumber"], 0))
    recording, rounds = read(write("late.battle.gz", lines[missed:]))
    _, whole = read(write("whole.battle.gz", lines))
    assert np.array_equal(np.concatenate(rounds), np.concatenate(whole)[missed - 1 :])
    assert (recording.setup.width, recording.setup.gun_cooling, recording.cut_off) == (2518, 0.4, False)


def test_the_other_bot_is_the_shooter():
    _, (ticks, *_) = read(write("a.battle", SOUND), "Gunner")
    assert np.all(ticks["target"]["speed"] == 0)
    assert np.all(ticks["shooter"]["speed"] == 8)


def test_folders_give_their_recordings_once_and_in_order():
    os.makedirs("corpus/deeper")
    os.mkdir("empty")
    files = [write(f"corpus/{name}", SOUND) for name in ("a.battle.gz", "b.BATTLE", "deeper/c.battle", "notes.txt")]
    assert find_recordings([Path("corpus"), files[0].absolute()]) == files[:3]
    with pytest.raises(PersonasError, match="empty holds no"):
        find_recordings([Path("empty")])
