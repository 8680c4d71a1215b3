"""`personas grid`, `show`, `lineage` and `log`: reading the archive."""

import time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    ArchiveOption,
    JsonOption,
    WhoArgument,
    gene_text,
    print_json,
    print_table,
    say,
    suggest,
)

if TYPE_CHECKING:
    from archive_server.models import Entry, GeneChange, Profile
    from personas.genome import Genome
    from soak.who import Who

LimitOption = Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="At most this many.")]
_CHANGES_LISTED = 4
_GENES_LISTED = 20


def register(app: typer.Typer) -> None:
    for command in (grid, show, lineage, log):
        app.command()(command)


def grid(
    epoch: Annotated[int | None, typer.Option(min=1, metavar="N", help="A past epoch.")] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Show the elite of each role and skill."""
    from rich.console import Console

    from archive_server.client import ArchiveClient
    from console.cli.grid_text import grid_table, qd_score, summary

    with ArchiveClient.open(archive) as client:
        overview = client.overview(epoch)
    if as_json:
        cells = [
            {
                **state.cell._asdict(),
                "elite": _entry(state.elite) if state.elite else None,
                "candidates": [_entry(candidate) for candidate in state.candidates],
            }
            for state in overview.cells
        ]
        facts = overview.model_dump(mode="json", include={"epoch", "samples", "objective", "pin", "settings"})
        print_json({**facts, "qd_score": qd_score(overview), "cells": cells})
    elif not overview.epoch:
        say("The archive is empty; run `personas soak`.")
    else:
        Console().print(grid_table(overview))
        say(summary(overview))
        say(f"Scores are mean {overview.objective} over n held-out battles, with 95% intervals.")
        if overview.pin:
            say(f"Pinned: {overview.pin.name}")
        suggest("to see whether any of them beats the starter", "league", archive=archive)


def _entry(entry: "Entry") -> dict[str, Any]:
    """`mean` and `samples` are held out; a candidate may have none."""
    shown = entry.standing.shown
    return {
        **entry.persona.model_dump(include={"id", "name", "generation", "gun", "mover"}),
        **(shown.model_dump() if shown else {"mean": None, "low": None, "high": None, "samples": 0}),
        "all_samples": entry.standing.samples,
    }


def show(
    who: WhoArgument,
    every_gene: Annotated[bool, typer.Option("--all", help="List every gene in use, changed or not.")] = False,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Show a persona: what it is like, the genes that differ from the default, its scores and its live record."""
    from archive_server.client import ArchiveClient
    from personas.game.measures import in_words
    from personas.persona_file import to_document

    found = _resolve_for_display(who, archive)
    persona, profile = found.persona, None
    if found.stored:
        with ArchiveClient.open(archive) as client:
            profile = client.profile(found.stored.id)
    measures = profile.measures if profile else {}
    if as_json:
        details = profile.model_dump(mode="json", exclude={"persona"}) if profile else {}
        description = in_words(measures) or None
        about = {"description": description, "lacks": persona.genome.lacks, "genome": to_document(persona)}
        print_json({**_identity(found), **details, **about})
        return
    say(f"{persona.name}: {persona.genome['gun']} gun, {persona.genome['mover']} mover, {persona.skill} skill")
    if persona.genome.lacks:
        say(f"It cannot fight here: {persona.genome.lacks}.")
    elif not measures:
        from soak.lab.portrait import fresh_measures

        measures = fresh_measures(persona)
    if style := in_words(measures):
        say(f"Style: {style}")
    if profile and not profile.standing:
        say("Its role is not measured yet: it has fought no samples.")
    elif persona.role:
        say(f"Plays {persona.role}: {persona.role.label}")
    say()
    _print_genes(persona.genome, profile.changes if profile else [], every_gene)
    if profile:
        say()
        _print_profile(profile)


def _resolve_for_display(who: str, archive: str) -> "Who":
    from archive_server.client import ArchiveClient
    from archive_server.registry import cell_named, is_persona_name
    from personas.genome import Genome, MissingPart
    from personas.persona import Persona
    from soak.who import Who, resolve

    try:
        return resolve(who, archive)
    except MissingPart:
        if not (is_persona_name(who) or cell_named(who)):
            raise
    with ArchiveClient.open(archive) as client:
        profile = client.profile(who)
    stored, genome = profile.persona, Genome.for_display(profile.genome)
    return Who(Persona(genome, stored.skill, stored.name, (profile.standing and profile.standing.role) or None), stored)


def _print_genes(genome: "Genome", changes: list["GeneChange"], every_gene: bool) -> None:
    """Unless all are wanted, those that are furthest from the default."""
    active = genome.active_genes(genome.has_melee_genes)
    parent = {change.gene: change.old for change in changes}
    changed = [gene for gene in active if genome[gene.name] != gene.default]
    changed.sort(key=lambda gene: -gene.gap(genome[gene.name], gene.default))
    listed = active if every_gene else changed[:_GENES_LISTED]
    rows = [
        (gene.name, genome[gene.name], gene.default if gene in changed else "", parent.get(gene.name, ""))
        for gene in listed
    ]
    if rows:
        print_table(["active gene", "value", "default", "parent"], ([*map(gene_text, row)] for row in rows))
    if not every_gene:
        furthest = f", and these {len(listed)} the most" if len(listed) < len(changed) else ""
        say(f"{len(changed)} of its {len(active)} active genes differ from the default{furthest}; --all lists them.")


def _identity(found: "Who") -> dict[str, Any]:
    known = found.stored.model_dump(mode="json") if found.stored else {"id": None}
    return {**known, "name": found.persona.name, "role": found.persona.role, "skill": found.persona.skill}


def _print_profile(profile: "Profile") -> None:
    from console.cli.grid_text import score_text

    persona, standing = profile.persona, profile.standing
    parents = " and ".join(f"#{parent}" for parent in persona.parents)
    descent = f"from {parents} by {persona.emitter}" if parents else f"with no parent ({persona.emitter})"
    say(f"Generation {persona.generation}, {descent}, found by {persona.finder} in epoch {persona.epoch}")
    if standing:
        say(f"{'Elite' if profile.elite else 'Candidate'} of {standing.role}-{persona.skill}, epoch {profile.epoch}")
        held_out = f", {standing.shown.samples} battles" if standing.shown else ""
        say(f"Score: {score_text(standing.shown)}{held_out}")
        if standing.blocks:
            say(f"Selected on: {standing.mean:.1%} over {standing.blocks} blocks")
        offsets = f"{standing.distance:+.0f} px and {standing.power:+.2f} power from neutral"
        say(f"Role: {offsets}, in role in {standing.in_role:.0%} of {standing.samples} battles")
        say()
        print_table(
            ["opponent", "weight", "battles", "share", "survival", "distance", "power"],
            (
                (
                    each.opponent,
                    each.weight,
                    each.samples,
                    f"{each.share:.1%}",
                    f"{each.survival:.1%}",
                    f"{each.distance:.0f}",
                    f"{each.power:.2f}",
                )
                for each in profile.opponents
            ),
        )
    if profile.live:
        say()
        print_table(
            ["live opponent", "battles", "rounds won", "share", "skipped turns"],
            (
                (
                    record.opponent or "(not told)",
                    record.battles,
                    f"{record.rounds_won}/{record.rounds}",
                    "not told" if record.share is None else f"{record.share:.1%}",
                    record.skipped_turns,
                )
                for record in profile.live
            ),
        )


def lineage(
    who: WhoArgument, limit: LimitOption = 1000, archive: ArchiveOption = DEFAULT_ARCHIVE, as_json: JsonOption = False
) -> None:
    """Show a persona's ancestors, and the genes that each step changed."""
    from archive_server.client import ArchiveClient
    from archive_server.models import Lineage
    from soak.who import resolve

    found = resolve(who, archive)
    line = Lineage(ancestors=[], complete=True)
    if found.stored:
        with ArchiveClient.open(archive) as client:
            line = client.lineage(found.stored.id, limit)
    if as_json:
        print_json({**_identity(found), **line.model_dump(mode="json")})
    elif not found.stored:
        say(f"{found.persona.name} was not bred in this archive, so it has no lineage here.")
    else:
        rows = [
            (
                each.persona.name,
                each.persona.epoch,
                each.persona.emitter,
                " ".join(f"#{parent}" for parent in each.persona.parents),
                _changes(each.changes),
            )
            for each in line.ancestors
        ]
        print_table(["persona", "epoch", "emitter", "parents", "changed genes"], rows, left=5)
        if not line.complete:
            say("There are older ancestors: raise --limit.")


def _changes(changes: list["GeneChange"]) -> str:
    listed = ", ".join(f"{change.gene} {change.old} -> {change.new}" for change in changes[:_CHANGES_LISTED])
    return listed + (f" and {len(changes) - _CHANGES_LISTED} more" if len(changes) > _CHANGES_LISTED else "")


def log(
    cell: Annotated[
        str | None, typer.Option("--cell", metavar="CELL", help="Only this cell's, as tank-strong.")
    ] = None,
    limit: LimitOption = 30,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Show the latest promotions, demotions and other events, with their reasons."""
    from archive_server.client import ArchiveClient

    with ArchiveClient.open(archive) as client:
        events = client.events(limit, cell)[::-1]
    if as_json:
        print_json({"events": [event.model_dump(mode="json") for event in events]})
        return
    rows = [
        (
            local_time(each.time),
            each.kind,
            f"{each.role}-{each.skill} #{each.persona} ({each.role.label})" if each.role else "",
            "" if each.score is None else f"{each.score:.1%}",
            each.reason,
        )
        for each in events
    ]
    print_table(["time", "event", "persona", "shown", "reason"], rows, left=5)
    if any(each.score is not None for each in events):
        say("Selecting blocks decide a cell. The score shown is from held-out battles, so a promotion can lower it.")


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))
