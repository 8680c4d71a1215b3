"""Running Java from tests. CI sets PERSONAS_REQUIRE_JAVA, so that nothing is skipped there."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from personas.bot.java.translator.values import camel_case
from personas.senses import INTENT, SENSES
from tests.personas.bot.java.robocode import JAR

QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto")
_REQUIRED = bool(os.environ.get("PERSONAS_REQUIRE_JAVA"))
needs_jdk = pytest.mark.skipif(not (_REQUIRED or shutil.which("javac")), reason="needs a JDK")
needs_robocode = pytest.mark.skipif(
    not (_REQUIRED or (shutil.which("javac") and JAR.exists())), reason="needs a JDK and Debian's robocode"
)
_ACCESSORS = {"f8": "Double", "f4": "Float", "i8": "Long", "u8": "Long", "i4": "Int", "i2": "Short"}


def _for_each_number(dtype, path, at, statement, depth=0):
    """Java that runs `statement(its expression, its type, its place)` on each number of a record."""
    if dtype.shape:
        index, row = f"i{depth}", np.dtype((dtype.base, dtype.shape[1:]))
        body = _for_each_number(row, f"{path}[{index}]", f"{at} + {row.itemsize} * {index}", statement, depth + 1)
        return f"for (int {index} = 0; {index} < {dtype.shape[0]}; {index}++) {{ {body} }}"
    if dtype.names:
        fields = [
            (dtype[name], f"{path}.{camel_case(name)}", f"{at} + {dtype.fields[name][1]}") for name in dtype.names
        ]
        return " ".join(_for_each_number(*field, statement, depth) for field in fields)
    return statement(path, dtype.str[1:], at)


def _reading(java, kind, at):
    return f"{java} = given.get{_ACCESSORS.get(kind, '')}({at}){' != 0' if kind == 'b1' else ''};"


def _writing(java, kind, at):
    return f"found.put{_ACCESSORS.get(kind, '')}({at}, {f'(byte) ({java} ? 1 : 0)' if kind == 'b1' else java});"


class Replays:
    """Feeds translated classes with records, and gathers their answers. One compiler and one JVM serve them all."""

    def __init__(self, folder):
        self._folder, self._answers = folder, []

    def add(self, source, *, start, step, field, given, answer, answer_type):
        """`start` makes `it`. Each record that is `given` goes into `it.field`, and `step` leaves `it.answer`."""
        package = f"case{len(self._answers)}"
        (self._folder / f"{package}.in").write_bytes(given.tobytes())
        (self._folder / package).mkdir()
        (self._folder / package / "Replay.java").write_text(f"""package {package};
import java.nio.*;
import java.nio.file.*;
{source}
public class Replay {{
    static final ByteOrder ORDER = ByteOrder.nativeOrder();
    public static void run() throws Exception {{
        ByteBuffer given = ByteBuffer.wrap(Files.readAllBytes(Paths.get("{package}.in"))).order(ORDER);
        ByteBuffer found = ByteBuffer.allocate({len(given) * answer_type.itemsize}).order(ORDER);
        {start}
        for (int from = 0, to = 0; from < given.limit(); from += {given.itemsize}, to += {answer_type.itemsize}) {{
            {_for_each_number(given.dtype, f"it.{field}", "from", _reading)}
            {step}
            {_for_each_number(answer_type, f"it.{answer}", "to", _writing)}
        }}
        Files.write(Paths.get("{package}.out"), found.array());
    }}
}}""")
        self._answers.append((package, answer_type))

    def run(self, options=QUICK_START):
        calls = " ".join(f"{package}.Replay.run();" for package, _ in self._answers)
        (self._folder / "All.java").write_text(
            f"public class All {{ public static void main(String[] a) throws Exception {{ {calls} }} }}"
        )
        sources = sorted(self._folder.rglob("*.java"))
        javac = ["javac", *(f"-J{option}" for option in QUICK_START), "--release", "8", "-d", ".", *sources]
        for command in javac, ["java", *options, "All"]:
            ran = subprocess.run(command, cwd=self._folder, capture_output=True, text=True)
            assert ran.returncode == 0, ran.stderr[:4000]
        return [np.fromfile(self._folder / f"{package}.out", kind) for package, kind in self._answers]


def recorded(battle, most_turns):
    """The first side's senses and intents."""
    senses, intents, brain = np.zeros(most_turns, SENSES), np.zeros(most_turns, INTENT), battle.brains[0].array
    for turn in range(most_turns):
        while not battle.over:
            battle.advance()
            if battle.arena.bots[0].in_play:
                break
        else:
            return senses[:turn], intents[:turn]
        senses[turn], intents[turn] = brain["senses"][0], brain["intent"][0]
    return senses, intents


def first_difference(found, expected):
    """Of two arrays of flat records, bit for bit."""
    for name in expected.dtype.names:
        one, other = (np.ascontiguousarray(side[name]).view(f"u{side[name].itemsize}") for side in (found, expected))
        if len(wrong := np.argwhere(one != other)):
            at = tuple(wrong[0])
            return f"{name} of record {at} is {found[name][at]!r} in Java, and {expected[name][at]!r} compiled"
    return None
