"""A bot's folder, read as the official booter reads it: what the bot is called, how it starts, and its settings."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from personas.errors import PersonasError
from personas.game.rules import MAX_BOTS
from personas.genes import Gene, Value
from soak.opponents import variables
from soak.opponents.bot_files import BotFiles
from soak.opponents.knobs import FILE_NAME, as_text, parse_settings, read_knobs
from soak.opponents.start_command import (
    SCRIPT_VARIABLE,
    Files,
    paths_around,
    script_suffixes,
    start_command,
    start_script,
)

_MAX_ENTRY_BYTES = 2**20
_SHOWN_SETTINGS = 3


class _Entry(BaseModel):
    """Name.json. All but the last two fields reach the bot as environment variables."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, str_strip_whitespace=True)

    name: str | None = None
    version: str = "0.0.1"
    authors: list[str] | str = "unknown"
    description: str | None = None
    homepage: str | None = None
    country_codes: list[str] | str | None = None
    game_types: list[str] | str | None = None
    platform: str | None = None
    programming_lang: str | None = None
    base: str | None = None
    team_members: list[str] | None = None


@dataclass(frozen=True)
class BotFolder:
    path: Path
    name: str
    files: BotFiles
    command: tuple[str, ...]  # to be run from a copy of the folder
    about: Mapping[str, str] = field(compare=False)  # the booter's BOT_* variables
    knobs: Mapping[str, Gene] = field(compare=False)
    from_shell: Mapping[str, str] = field(hash=False, repr=False)  # the user's variables that it reads, hashed
    settings: Mapping[str, Value] = field(default_factory=dict, hash=False)  # those that are not a knob's default
    team: tuple["BotFolder", ...] = ()  # the bare folders of its members, if it is a team's

    @classmethod
    def open(cls, path: Path | str, *, teams: bool = False) -> Self:
        """A team's folder is refused, unless the caller can fight `teams`."""
        folder = Path(path).expanduser().resolve()
        if not folder.is_dir():
            hint = f"; give its folder, {folder.parent}" if folder.exists() else ""
            raise PersonasError(f"{path} is not a bot folder{hint}")
        top = {file.name.casefold(): file for file in sorted(folder.iterdir()) if file.is_file()}
        stem = _stem(folder, top)
        entry = _read_entry(top.get(f"{stem.casefold()}.json"))
        if entry.team_members and not teams:
            raise PersonasError(f"{path} is a team, and this takes one bot; give the folder of a member")
        if entry.team_members:
            return cls._of_team(folder, entry.name or stem, entry.version, entry.team_members)
        command = start_command(stem, entry.base, top)
        if command is None:
            inner = [child.name for child in sorted(folder.iterdir()) if (child / f"{child.name}.json").is_file()]
            hint = f"; it holds bot folders, such as {Path(path) / inner[0]}" if inner else ""
            raise PersonasError(
                f"{path} has no {stem}{script_suffixes()[-1]}, .py, .java, .jar or .csproj to start{hint}"
            )
        name, script = entry.name or stem, start_script(stem, top)
        about = _about(name, entry) | ({SCRIPT_VARIABLE: f'".{os.sep}{script.name}"'} if script else {})
        knobs = read_knobs(top[FILE_NAME]) if FILE_NAME in top and f"{stem}.json".casefold() != FILE_NAME else {}
        files = BotFiles.of(folder, paths_around(top))
        return cls(folder, name, files, tuple(command), about, knobs, variables.read_from_shell(files, knobs))

    @classmethod
    def _of_team(cls, folder: Path, name: str, version: str, listed: list[str]) -> Self:
        """Its knobs are its members', but for any that two of them declare differently."""
        if len(listed) >= MAX_BOTS:
            raise PersonasError(f"the team {folder} has {len(listed):,} members, and a battle at most {MAX_BOTS} bots")
        about = {"TEAM_NAME": _for_environment(name), "TEAM_VERSION": _for_environment(version)}
        opened = {each: _member(folder, each) for each in dict.fromkeys(listed)}
        team = tuple(replace(opened[each], about={**opened[each].about, **about}) for each in listed)
        declared = [knob for member in team for knob in member.knobs.values()]
        knobs = {knob.name: knob for knob in declared if all(k == knob for k in declared if k.name == knob.name)}
        files = BotFiles.of(folder)
        versions = json.dumps([member.content_hash for member in team])
        return cls(folder, name, replace(files, hash=_short_hash(versions)), (), about, knobs, {}, team=team)

    @property
    def members(self) -> tuple["BotFolder", ...]:
        """The bots that it puts on the field. A team's setting goes to those that declare it, or else to all."""
        declared = {name for member in self.team for name in member.knobs}

        def for_member(member: BotFolder) -> BotFolder:
            own = {name: value for name, value in self.settings.items() if name in member.knobs or name not in declared}
            return member.adjusted(f"{name}={as_text(value)}" for name, value in own.items())

        return tuple(map(for_member, self.team)) or (self,)

    @property
    def files_hash(self) -> str:
        return self.files.hash

    @property
    def content_hash(self) -> str:
        """Its version, which stored results go by: its files, and whatever it is given that may change its play."""
        inherited = {name: text for name, text in self.from_shell.items() if name not in self.withheld}
        given = inherited | {name: as_text(value) for name, value in self.settings.items()}
        if not given:
            return self.files_hash
        return _short_hash(json.dumps([self.files_hash, given], sort_keys=True))

    @property
    def label(self) -> str:
        """Its name with its settings, fit to show and to store."""
        texts = sorted((name, as_text(value)) for name, value in self.settings.items())
        shown = [
            f"{name}={text if name in self.knobs or variables.may_be_shown(name, text) else '...'}"
            for name, text in texts
        ]
        if len(shown) > _SHOWN_SETTINGS:
            return f"{self.name} ({len(shown)} settings, {self.content_hash[:8]})"
        return f"{self.name} ({', '.join(shown)})" if shown else self.name

    @property
    def withheld(self) -> tuple[str, ...]:
        """The user's variables that it would read, if they did not look like secrets."""
        return tuple(sorted(self.from_shell.keys() & variables.withheld() - self.values.keys()))

    @property
    def unread(self) -> tuple[str, ...]:
        """Its knobs and settings that none of its files seems to read."""
        return tuple(sorted({name for bot in self.members for name in variables.unread(bot.files, bot.values)}))

    @property
    def values(self) -> dict[str, Value]:
        """All that it is given in its environment: every knob, and any other setting."""
        return {name: knob.default for name, knob in self.knobs.items()} | dict(self.settings)

    @property
    def typed_settings(self) -> list[str]:
        """What `adjusted` takes to make this version from the bare folder."""
        return [f"{name}={as_text(value)}" for name, value in sorted(self.settings.items())]

    def with_values(self, values: Mapping[str, Value]) -> Self:
        """A knob's value is brought into its range, as a genome's is."""
        knobs = self.knobs
        given = self.values | {name: knobs[name].clamp(v) if name in knobs else v for name, v in values.items()}
        return replace(self, settings={n: v for n, v in given.items() if n not in knobs or v != knobs[n].default})

    def adjusted(self, settings: Iterable[str] | None = None, skill: object = None) -> Self:
        """With typed `NAME=VALUE` settings applied, as a persona is."""
        if skill is not None:
            raise PersonasError(f"{self.path} is a bot folder, which has no skill to change")
        return self.with_values(parse_settings(settings or [], self.knobs))


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _member(team: Path, listed: str) -> BotFolder:
    """The booter lists a member by its folder's name, and the rumble adds its version."""
    beside = {each.name.casefold(): each for each in sorted(team.parent.iterdir()) if each.is_dir()}
    name, _, version = (listed, "", "") if listed.casefold() in beside else listed.rpartition(" ")
    if (folder := beside.get(name.strip().casefold())) is None:
        raise PersonasError(f"the team {team} has the member {listed!r:.60}, but no folder of that name lies beside it")
    member = BotFolder.open(folder)
    if version not in ("", member.about.get("BOT_VERSION")):
        raise PersonasError(f"the team {team} wants {listed}, but {folder} is {member.about.get('BOT_VERSION')}")
    return member


def _stem(folder: Path, files: Files) -> str:
    """What the bot's files are called: as the folder is, unless the folder is a renamed copy."""
    if f"{folder.name}.json".casefold() in files or start_command(folder.name, None, files):
        return folder.name
    signs = {stem: _signs_of_a_bot(stem, folder, files) for stem in {file.stem for file in files.values()}}
    best = max(signs.values(), default=())
    stems = sorted(stem for stem in signs if signs[stem] == best and any(best))
    if len(stems) > 1:
        raise PersonasError(f"{folder} holds the files of {' and '.join(stems)}; name the folder after the one to run")
    return stems[0] if stems else folder.name


def _signs_of_a_bot(stem: str, folder: Path, files: Files) -> tuple[bool, ...]:
    """The strongest first: a .json as the booter wants it, the start of the folder's name, any .json."""
    described, entry = files.get(f"{stem}.json".casefold()), _Entry()
    with suppress(PersonasError):
        entry = _read_entry(described)
    if not (entry.team_members or start_command(stem, entry.base, files)):
        return ()
    is_entry = {"name", "authors"} <= entry.model_fields_set
    return is_entry, folder.name.casefold().startswith(stem.casefold()), bool(entry.name), bool(described)


def _read_entry(file: Path | None) -> _Entry:
    if file is None:
        return _Entry()
    if file.stat().st_size > _MAX_ENTRY_BYTES:
        raise PersonasError(f"{file} does not describe a bot: it has over {_MAX_ENTRY_BYTES:,} bytes")
    try:
        return _Entry.model_validate_json(file.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        fault = error.errors()[0]
        field = f"{fault['loc'][0]}: " if fault["loc"] else ""
        raise PersonasError(f"{file} does not describe a bot: {field}{fault['msg']}") from None


def _about(name: str, entry: _Entry) -> dict[str, str]:
    values = {
        "BOT_BOOTED": "true",
        "BOT_NAME": name,
        "BOT_VERSION": entry.version,
        "BOT_AUTHORS": entry.authors,
        "BOT_DESCRIPTION": entry.description,
        "BOT_HOMEPAGE": entry.homepage,
        "BOT_COUNTRY_CODES": entry.country_codes,
        "BOT_GAME_TYPES": entry.game_types,
        "BOT_PLATFORM": entry.platform,
        "BOT_PROG_LANG": entry.programming_lang,
    }
    texts = {key: ", ".join(value) if isinstance(value, list) else value for key, value in values.items()}
    return {key: _for_environment(text) for key, text in texts.items() if text}


def _for_environment(text: str) -> str:
    """UTF-8, whatever the locale can encode."""
    return os.fsdecode(text.replace("\0", "").encode(errors="replace"))
