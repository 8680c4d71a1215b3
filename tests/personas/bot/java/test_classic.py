import math
import random
import re
import zipfile
from pathlib import Path

import pytest

from personas.bot.credit import Credit
from personas.bot.java import classic
from personas.brain.classic import braking_run, classic_speed, square_covered
from personas.brain.waves import WAVE, factor_at
from personas.errors import PersonasError
from personas.genome import Genome
from personas.jit import allocate, by_attribute
from personas.persona import Persona
from tests.personas.bot.java.jdk import needs_robocode
from tests.personas.bot.java.robocode import duels, robot_in

SAMPLES = ["sample.Walls", "sample.Crazy", "sample.Tracker"]
NO_HURRY = 0.5  # seconds a turn


@needs_robocode
def test_the_jar_beats_robocodes_samples_with_no_exception():
    persona = Persona(Genome(), name='3 "Brain" \\u000a é')
    jar = classic.jar_in(classic.export_classic(persona, Path(), Credit(("Zoë \\ 李",), version="1.2")))
    assert jar.name == "personas.Persona3BrainU000a_1.2.jar"
    assert r"robot.author.name=Zo\u00eb \u005c \u674e" in zipfile.Path(
        jar, "personas/Persona3BrainU000a.properties"
    ).read_text(encoding="ascii")
    results = list(duels(robot_in(jar), SAMPLES, 5, jars=[jar], turn_seconds=NO_HURRY, seed=1))
    for sample, result in zip(SAMPLES, results, strict=True):
        assert result.share >= 0.95, sample
        assert not re.search("Exception|Error|Preventing|disabled", result.ours.printed), result.ours.printed


@needs_robocode
def test_a_failed_build_names_its_cause_when_java_has_options(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xss2m")
    with pytest.raises(PersonasError, match=r"Broken\.java:1"):
        classic.jar_of({"Broken.java": "class Broken {"}, classic.robocode_jar())


def test_without_a_jdk_it_gives_the_source_and_says_so(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    ran = cli("export", "spinner", "robots", "--classic", "--json")
    assert "wrote only the source" in ran.err
    assert Path(ran.json["path"], "src/personas/Spinner.java").is_file()
    assert "jar" not in ran.json["bots"][0]


def test_a_bot_brakes_by_two_and_reverses_through_zero():
    speeds = [7.0]
    for _ in range(6):
        speeds.append(classic_speed(speeds[-1], -8.0))
    assert speeds == [7, 5, 3, 1, -0.5, -1.5, -2.5]
    assert [classic_speed(speed, 0.0) for speed in (8.0, 1.0, -1.0, -8.0)] == [6, 0, 0, -6]
    assert braking_run(-7.0) == -(7 + 5 + 3 + 1)


def test_a_squares_span_is_that_of_its_points_between_the_two_radii():
    rng, wave = random.Random(3), by_attribute(allocate(WAVE))
    wave.way, wave.speed = 1.0, 14.0
    edge = [step / 4 - 18 for step in range(145)]
    outline = [(a, b) for a in (-18, 18) for b in edge] + [(b, a) for a in (-18, 18) for b in edge]
    for _ in range(60):
        bearing, distance = rng.uniform(0, math.tau), rng.uniform(80, 600)
        wave.sight_x, wave.sight_y = math.cos(bearing + 0.3), math.sin(bearing + 0.3)
        x, y, near = distance * math.cos(bearing), distance * math.sin(bearing), distance + rng.uniform(-45, 30)
        inside = [(x + a, y + b) for a, b in outline if near <= math.hypot(x + a, y + b) <= near + 14]
        factors = [factor_at(wave, *point) for point in inside]
        expected = min(factors, default=99), max(factors, default=-99)
        assert square_covered(wave, x, y, near, near + 14, 99.0, -99.0) == pytest.approx(expected, abs=0.5 / distance)
