"""`personas check-parts`."""

import shlex
from dataclasses import asdict
from typing import Annotated

import typer

from console.cli.common import JsonOption, SeedOption, note, print_json, say
from personas.errors import PersonasError


def register(app: typer.Typer) -> None:
    app.command()(check_parts)


def check_parts(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Files of parts, or folders, as for --parts.")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Hold your own guns and movers to the checks that the built-in ones pass."""
    from personas.part_files import use_parts

    use_parts(*paths or [])

    from personas.brain.state import BRAIN
    from personas.brain.user_parts import USER_GUNS, USER_HASHES, USER_MOVERS, link_user_parts
    from soak.lab.invariants import check_part

    if not USER_HASHES:
        raise PersonasError("name a file of parts, as in `personas check-parts echo.py`")
    link_user_parts(BRAIN)
    checks, tell = [], note if as_json else say
    for part in *USER_GUNS, *USER_MOVERS:
        tell(f"{part.name} ({part.place}; hash {USER_HASHES[part.name]})")
        for check in check_part(part, seed):
            checks.append(check)
            tell(f"  FAILED  {check.check}: {check.fault}" if check.fault else f"  ok      {check.check}")
            if check.settings:
                tell(f"          with {' '.join(check.settings)}")
    failed = sum(bool(check.fault) for check in checks)
    if as_json:
        print_json({"ok": not failed, "parts": USER_HASHES, "checks": [asdict(check) for check in checks]})
    if failed:
        raise PersonasError(f"{failed} of the {len(checks)} checks failed")
    first = f"gun={USER_GUNS[0].name}" if USER_GUNS else f"mover={USER_MOVERS[0].name}"
    loading = "".join(f" --parts {shlex.quote(path)}" for path in paths or [])
    tell(f"All held. To see what it is worth: personas ab default --set {first}{loading}")
