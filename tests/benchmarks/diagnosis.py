"""Plants one flaw at a time in the default persona, and sets the diagnosis beside what the flaw really costs."""

import sys
import tempfile
from pathlib import Path

from personas.genome import Genome
from personas.persona import Persona
from soak.lab.gauntlet.run import run_gauntlet
from soak.lab.trial import Lab

STEADY = {"power_boost": 0, "power_taper": 0, "power_confidence": 0, "power_low_energy": 1, "thrift": "off"}
# The genes, and the topics that would be a right answer.
FLAWS = {
    "none": ({}, ()),
    "head-on gun": ({"gun": "head-on"}, ("aim", "gun")),
    "linear gun": ({"gun": "linear"}, ("gun",)),
    "pendulum": ({"mover": "oscillate"}, ("reversals", "dodging")),
    "random orbit": ({"mover": "orbit"}, ("dodging",)),
    "too close": ({"distance": 200}, ("range",)),
    "too heavy": (STEADY | {"power": 3}, ("power",)),
    "too light": (STEADY | {"power": 0.2}, ("power",)),
}

if __name__ == "__main__":
    sound = None
    for flaw in ["none", *(sys.argv[1:] or list(FLAWS)[1:])]:
        genes, topics = FLAWS[flaw]
        with tempfile.TemporaryDirectory() as folder:
            lab, even = Lab(Path(folder, "personas.db"), jobs=1), Persona(Genome())
            subject = Persona(Genome(genes))
            report = run_gauntlet(lab, subject, even=even, styles=8, rounds=5, battles=2, seed=0).report
        sound = sound or report.share
        said = ", ".join(f"{each.topic}{'*' * (each.topic in topics)} {each.points:.1f}" for each in report.leads)
        print(
            f"{flaw:13} share {report.share:.1%}, really costs {100 * (sound - report.share):4.1f}: {said}", flush=True
        )
