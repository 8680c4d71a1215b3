"""Why the archive says no. Each error travels as one HTTP status and comes out of the client as the same class."""

from pydantic import ValidationError

from personas.errors import PersonasError


class ArchiveError(PersonasError):
    """The request is malformed, or the file is no archive."""

    status = 400


class WrongKey(ArchiveError):
    status = 401


class SetAside(ArchiveError):
    """This learner's samples no longer count."""

    status = 403


class NotFound(ArchiveError):
    status = 404


class Conflict(ArchiveError):
    """The request belongs to another epoch, schema or behaviour version."""

    status = 409


class Gone(ArchiveError):
    """The file was moved, deleted or replaced while in use."""

    status = 410


class TooLarge(ArchiveError):
    status = 413


class Unavailable(ArchiveError):
    """Unreachable or out of disk. The same request is safe to send again."""

    status = 503


class Locked(Unavailable):
    """Another process has been writing for a long time: it may be recomputing the elites."""

    status = 423


BY_STATUS: dict[int, type[ArchiveError]] = {
    error.status: error for error in (WrongKey, SetAside, NotFound, Conflict, Gone, TooLarge, Unavailable, Locked)
}


def describe(error: ValidationError) -> str:
    """The problem that lies deepest: of a union's alternatives, that is the one that was meant."""
    problem = max(error.errors(include_url=False, include_input=False), key=lambda each: len(each["loc"]))
    place = ".".join(str(step)[:40] for step in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
