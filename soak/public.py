"""What `import personas` gives. A WHO is whatever the command line takes, a `Persona`, a `Genome` or a file's dict."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from operator import index
from pathlib import Path

from archive_server.locations import is_url, path_of, require_file
from personas.errors import PersonasError
from personas.game.battle import BattleResult
from personas.game.setup import Game, Setup, game_named, game_of
from personas.genes import Value
from personas.genome import Genome
from personas.persona import Persona
from personas.persona_file import as_persona, load, save
from soak.lab.ab_trial import AbResult, arms_of, run_ab, usual_arena
from soak.lab.entrants import changed, distinct, opponents_named, side_named
from soak.lab.ladder import LadderResult, run_ladder
from soak.lab.progress import ProgressLine
from soak.lab.sequential import Design
from soak.lab.trial import Lab
from soak.lab.tune.run import TuneBudget, Tuned, run_tune
from soak.opponents.bout import Bout, Entrant, Lineup, Team, entrants_of
from soak.opponents.conduct import remarks
from soak.opponents.hosting import HostedResult
from soak.opponents.stock import PANEL
from soak.workers.pool import warn_on_stderr

__all__ = ["Genome", "Persona", "PersonasError", "Setup", "ab", "fight", "ladder", "load", "save", "tune"]

_ARCHIVE = "personas.db"


def fight(
    first: object,
    second: object,
    *others: object,
    rounds: int = 10,
    seed: int = 0,
    setup: Setup | None = None,
    archive: str | Path | None = None,
) -> BattleResult:
    """One seeded battle, whose `share` is the first side's part of the score. A tuple or list of WHOs is a team."""
    sides = [_side(each, archive) for each in (first, second, *others)]
    setup = setup or game_of([len(entrants_of(side)) for side in sides]).setup
    bout = Bout(sides[0], Lineup(tuple(sides[1:]), "the others"), index(rounds), index(seed), setup)
    result = bout.fight()
    for entrant, conduct in zip(
        bout.entrants, result.conduct if isinstance(result, HostedResult) else (), strict=False
    ):
        for line in remarks(entrant.name, [conduct] if conduct else []):
            warn_on_stderr(line)
    return result


def ab(
    first: object,
    second: object = None,
    *,
    settings: Mapping[str, Value] | None = None,
    skill: str | float | None = None,
    sweep: tuple[str, Iterable[Value]] | None = None,
    against: object = (),
    battles: int | None = None,
    resolution: float = 0.02,
    cap: int = 1000,
    game: str = "duel",
    rounds: int | None = None,
    seed: int | None = None,
    setup: Setup | None = None,
    jobs: int | None = None,
    archive: str | Path | None = None,
) -> AbResult:
    """As `personas ab`. `sweep` is a gene and its values, and `resolution` a fraction, as every share is."""
    if second is None and not (settings or sweep) and skill is None:
        raise PersonasError("nothing to compare: give a second WHO, settings, a skill or a sweep")
    subject = _entrant(first, archive)
    baseline = subject if second is None else _entrant(second, archive)
    swept = sweep and f"{sweep[0]}={','.join(map(str, sweep[1]))}"
    arms = arms_of(subject, baseline, _typed(settings), skill, swept, warn_on_stderr)
    design = Design(battles=_count("battles", battles), resolution=resolution, cap=_count("cap", cap) or cap)
    played = game_named(game)
    with _lab(archive, jobs) as lab:
        opponents, setup = _opponents(against, lab, played) or list(PANEL), setup or usual_arena(lab.archive, played)
        rounds, seed = _count("rounds", rounds), None if seed is None else _seed(seed)
        return run_ab(
            lab,
            arms,
            baseline,
            opponents,
            design,
            game=played,
            rounds=rounds,
            seed=seed,
            setup=setup,
            is_sweep=bool(sweep),
        )


def ladder(
    *who: object,
    against: object,
    game: str = "duel",
    rounds: int | None = None,
    battles: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    archive: str | Path | None = None,
) -> LadderResult:
    """As `personas ladder`."""
    subjects = [_entrant(each, archive) for given in who for each in _several(given)]
    with _lab(archive, jobs) as lab:
        if not (subjects and (opponents := _opponents(against, lab, game_named(game)))):
            raise PersonasError("a ladder needs a WHO, and an opponent")
        rounds, battles = _count("rounds", rounds), _count("battles", battles)
        return run_ladder(
            lab, subjects, opponents, game=game_named(game), rounds=rounds, battles=battles, seed=_seed(seed)
        )


def tune(
    who: object,
    *,
    out: str | Path | None = None,
    genes: str | Iterable[str] = (),
    against: object = (),
    minutes: float | None = None,
    hours: float | None = None,
    battles: int | None = None,
    game: str = "duel",
    rounds: int | None = None,
    settings: Mapping[str, Value] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    archive: str | Path | None = None,
) -> Tuned:
    """As `personas tune`. The result's `who` has the tuned values, and goes wherever a WHO does."""
    entrant, budget = changed(_entrant(who, archive), _typed(settings), None), TuneBudget.of(battles, minutes, hours)
    globs, path, rounds = [*map(str, _several(genes))], Path(out) if out else None, _count("rounds", rounds)
    with _lab(archive, jobs) as lab:
        opponents = _opponents(against, lab, game_named(game))
        return run_tune(
            lab,
            entrant,
            opponents,
            budget,
            game=game_named(game),
            genes=globs,
            rounds=rounds,
            seed=_seed(seed),
            out=path,
        )


@contextmanager
def _lab(archive: str | Path | None, jobs: int | None) -> Iterator[Lab]:
    with ProgressLine(warn_on_stderr) as line:
        yield Lab(_location(archive), _count("jobs", jobs), warn=line.warn, show=line.show)


def _location(archive: str | Path | None) -> str | Path:
    """Without the check, a misspelt archive would pass for none, and a cell would name its starter."""
    named = archive or os.environ.get("PERSONAS_ARCHIVE")
    if named and not is_url(named):
        require_file(path_of(named))
    return named or _ARCHIVE


def _entrant(who: object, archive: str | Path | None) -> Entrant:
    if isinstance(who, str | Path):
        return side_named(_as_typed(who), _location(archive))
    return who if isinstance(who, Entrant) else as_persona(who)


def _side(given: object, archive: str | Path | None) -> Entrant | Team:
    members = tuple(_entrant(each, archive) for each in _several(given))
    if not members:
        raise PersonasError("a team needs a member")
    return Team(members, members[0].name) if members[1:] else members[0]


def _opponents(against: object, lab: Lab, game: Game) -> list[Entrant]:
    found: list[Entrant] = []
    for each in _several(against):
        is_typed = isinstance(each, str | Path)
        found += opponents_named([_as_typed(each)], lab.archive, lab.warn, game) if is_typed else [_entrant(each, None)]
    return distinct(found)


def _as_typed(who: object) -> str:
    """A `Path` is never taken for a name."""
    return os.path.join(os.curdir, who.expanduser()) if isinstance(who, Path) else str(who)


def _several(given: object) -> list[object]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]


def _typed(settings: Mapping[str, Value] | None) -> list[str]:
    return [f"{name}={value}" for name, value in (settings or {}).items()]


def _count(name: str, value: int | None) -> int | None:
    if value is not None and index(value) < 1:
        raise PersonasError(f"{name} must be 1 or more, not {value}")
    return value and index(value)


def _seed(seed: int) -> int:
    if not 0 <= index(seed) < 2**63:
        raise PersonasError(f"a seed must be from 0 to 2**63 - 1, not {seed}")
    return index(seed)
