import zipfile
from pathlib import Path

import pytest

from personas.errors import PersonasError
from soak.opponents.classic import robot
from soak.opponents.classic.robot import ClassicRobot


def jar(name, *robots, properties=b"robot.version=1.2\n"):
    with zipfile.ZipFile(name, "w") as written:
        for path in robots:
            written.writestr(f"{path}.class", b"")
            written.writestr(f"{path}.properties", properties)
    return Path(name)


@pytest.mark.parametrize("text", [b"robot.version=1.2", b"#\r\n   robot.version = 1.2 \r\nx=y", b"robot.version:1.2\n"])
def test_it_reads_the_name_the_version_and_the_author(text):
    opened = ClassicRobot.open(jar("any name.jar", "Abc/mini/Tern", properties=text))
    assert (opened.name, opened.version, opened.author) == ("Abc.mini.Tern", "1.2", "abc")


def test_the_jars_name_chooses_among_several_robots():
    robots = "a/Tern", "a/TernMC", "b/Skua"
    assert ClassicRobot.open(jar("a.TernMC_1.2.jar", *robots)).name == "a.TernMC"
    assert ClassicRobot.open(jar("A.tern.jar", *robots)).name == "a.Tern"
    with pytest.raises(PersonasError, match=r"several robots \(a.Tern, a.TernMC, b.Skua\)"):
        ClassicRobot.open(jar("all.jar", *robots))


def test_what_is_no_robot_is_refused_by_its_cause(monkeypatch):
    Path("text.jar").write_text("no zip")
    for path, cause in ("text.jar", "not a zip"), ("missing.jar", "No such file"), (jar("lib.jar"), "no classic robot"):
        with pytest.raises(PersonasError, match=cause):
            ClassicRobot.open(Path(path))
    monkeypatch.setattr(robot, "MAX_JAR_BYTES", 10)
    with pytest.raises(PersonasError, match="larger than the limit"):
        ClassicRobot.open(jar("a.jar", "a/Tern"))
