"""The host and our brain as Java classes, compiled once for all genomes and kept with the compiled kernels."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import personas.bot.java
from personas.bot.java.brain import any_classic_brain_source
from personas.bot.java.classic import brain_package, build
from personas.brain.classic import CLASSIC_CONSTANTS
from personas.brain.state import BRAIN
from personas.brain.think import think
from personas.brain.user_parts import USER_KERNELS
from personas.genome import Genome
from personas.kernel_cache import cache_folder, digest, fingerprint
from personas.persona import Persona

SEATS = 10
_HOST_FILES = sorted(Path(__file__).parent.glob("*.java"))
_SEAT = """package personas.seat;

public class Seat{0} extends personas.brain.Seat {{
    public Seat{0}() {{ super({0}); }}
}}
"""


def seat_class(number: int) -> str:
    return f"personas.seat.Seat{number}"


def _version(library: Path) -> str:
    """Changes with anything that the classes are made from, and is far quicker than translating the brain."""
    package = Path(personas.bot.java.__file__).parent
    makers = [Path(__file__), *_HOST_FILES, *sorted(package.rglob("*.py")), *sorted(package.rglob("*.java"))]
    brain = fingerprint(think), str(BRAIN), [fingerprint(tuple(late.kernels)) for late in USER_KERNELS]
    return digest(brain, CLASSIC_CONSTANTS, library, [path.read_bytes() for path in makers])


def compiled_classes(library: Path) -> Path:
    """A folder with `host.zip`, for the class path, and `robots`, with the seats."""
    folder = cache_folder() / "kernels" / f"classic-{_version(library)}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as work:
            built = Path(work, "built")
            _build(library, built)
            with suppress(OSError):  # another worker was quicker
                built.rename(folder)
    os.utime(folder)
    return folder


def _build(library: Path, folder: Path) -> None:
    sources = brain_package(Persona(Genome()), any_classic_brain_source())
    sources |= {f"personas/brain/{path.name}": path.read_text(encoding="ascii") for path in _HOST_FILES}
    sources |= {f"personas/seat/Seat{number}.java": _SEAT.format(number) for number in range(SEATS)}
    build(sources, library, folder / "host")
    seats = folder / "robots" / "personas" / "seat"
    shutil.move(folder / "host" / "personas" / "seat", seats)
    for number in range(SEATS):
        (seats / f"Seat{number}.java").unlink()
        (seats / f"Seat{number}.properties").write_text(f"robot.classname={seat_class(number)}\nrobot.version=1\n")
    # Java looks for its own services in a folder on the class path, and that would count as a robot reading files.
    shutil.make_archive(str(folder / "host"), "zip", folder / "host")
    shutil.rmtree(folder / "host")
