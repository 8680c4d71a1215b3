"""The command that would test a cure for each finding, against the opponents where it costs most."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from archive_server.gauntlets import Finding
from personas import persona_file
from personas.bot.export import folder_name
from personas.persona import Persona
from soak.lab.gauntlet.matchup import FAR
from soak.opponents.bout import Entrant, version_of
from soak.opponents.folder import BotFolder
from soak.roster import starters

EDITED = "-cured"  # ends the name of the copy that the user is to edit
_BEST_PARTS = {"gun": "blend", "mover": "surf"}
_PART_AT_FAULT = dict.fromkeys(["aim", "gun"], "gun") | dict.fromkeys(
    ["reversals", "reflex", "movement", "dodging"], "mover"
)


def cure_command(finding: Finding, subject: Entrant, opponents: Mapping[str, Persona], folder: Path) -> str:
    """`opponents` are by their recordings. A persona that has no name as a WHO is written into `folder`."""
    against = [word for name in finding.worst for word in ("--against", _who(opponents[name], folder))]
    if isinstance(subject, Persona):
        who, setting = _who(subject, folder), _setting_for(finding, subject)
        words = ["ab", who, "--set", setting] if setting else ["tune", who, "--out", "tuned.json"]
    elif isinstance(subject, BotFolder) and subject.knobs:
        words = ["tune", _typed(subject.path), "--out", "tuned.json"]
    else:
        copy = subject.path.with_stem(subject.path.stem + EDITED)
        words = ["ab", _typed(copy), _typed(subject.path)]
    return shlex.join(["personas", *words, *against])


def _setting_for(finding: Finding, persona: Persona) -> str | None:
    if (gene := _PART_AT_FAULT.get(finding.topic)) and persona.genome[gene] != _BEST_PARTS[gene]:
        return f"{gene}={_BEST_PARTS[gene]}"
    if finding.topic == "power":
        return f"power={finding.figures['best']:g}"
    if finding.topic == "range" and any(gene.name == "distance" for gene in persona.genome.active_genes()):
        return f"distance={FAR}"
    return None


def _who(persona: Persona, folder: Path) -> str:
    for cell, genome in starters().items():
        if persona.identity == (genome.hash, cell.skill):
            return f"starter:{cell}"
    path = folder / f"{folder_name(persona.name).lower()}-{version_of(persona)[:6]}.json"
    folder.mkdir(parents=True, exist_ok=True)
    persona_file.save(persona, path, overwrite=True)
    return _typed(path)


def _typed(path: Path) -> str:
    """Never a bare word, which might be a persona's name."""
    path = path.absolute()
    return os.path.join(os.curdir, path.relative_to(Path.cwd())) if Path.cwd() in path.parents else str(path)
