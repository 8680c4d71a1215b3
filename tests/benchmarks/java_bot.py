"""A Java export on the official API: is its battle the arena's, and how long are its turns? It needs a JDK.

python -m tests.benchmarks.java_bot API_JAR [WHO]
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from personas.bot.java.adapters import adapter
from personas.bot.java.brain import brain_source
from personas.bot.java.rumble import export_java
from personas.game.battle import Battle, brain_seed, fight
from personas.jit import record
from soak.opponents.folder import BotFolder
from soak.opponents.hosting import fight_hosted
from soak.who import resolve
from tests.personas.bot.java.jdk import Replays, recorded

SEED = 1
TIMED = """
class Timed {
    static final java.lang.management.ThreadMXBean CLOCK = java.lang.management.ManagementFactory.getThreadMXBean();
    final Brain brain = new Brain();
    final Timed turn = this;
    long nanoseconds;

    void think() {
        long start = CLOCK.getCurrentThreadCpuTime();
        Brain.think(brain);
        nanoseconds = CLOCK.getCurrentThreadCpuTime() - start;
    }
}
"""


def compare_digests(persona, api_jar, folder):
    os.environ.update(CLASSPATH=str(api_jar.resolve()), PERSONAS_SEED=str(brain_seed(SEED, 0)))
    rival = resolve("default", "personas.db").persona
    hosted = fight_hosted(BotFolder.open(export_java(persona, folder)), rival, rounds=5, seed=SEED)
    direct = fight(persona, rival, rounds=5, seed=SEED)
    print(f"Digest of {hosted.turns:,} turns: {hosted.digest} under spar, and {direct.digest} in the arena")


def time_turns(persona, folder):
    """CPU time of the thinking thread, after the bot's own rehearsal, over 35 rounds against itself."""
    senses, _ = recorded(Battle(persona, persona, rounds=35, seed=SEED), 300_000)
    replays = Replays(folder)
    replays.add(
        TIMED + adapter("Rehearsal.java", persona, "") + brain_source(persona),
        start=f"Rehearsal.run(); Timed it = new Timed(); it.brain.dice.state = {brain_seed(SEED, 0)}L;",
        step="it.think();",
        field="brain.senses",
        given=senses,
        answer="turn",
        answer_type=record(nanoseconds="i8"),
    )
    times = replays.run(options=())[0]["nanoseconds"] / 1e6
    print(f"Of {len(times):,} turns, the slowest took {times.max():.2f} ms and the median {np.median(times):.3f} ms")


if __name__ == "__main__":
    chosen = resolve(sys.argv[2] if sys.argv[2:] else "utility-strong", "personas.db").persona
    with tempfile.TemporaryDirectory() as work:
        time_turns(chosen, Path(work))
        compare_digests(chosen, Path(sys.argv[1]), Path(work, "bots"))
