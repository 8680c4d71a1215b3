"""Composes the archive's API and the console's pages into one app."""

from pathlib import Path

from starlette.applications import Starlette


def build_app(archive: Path, *, host: str) -> tuple[Starlette, str]:
    return Starlette(), ""
