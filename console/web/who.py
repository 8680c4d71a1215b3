"""WHO as on the command line, but never a file: a browser has no business with the server's disk."""

from archive_server.epochs import current_epoch
from archive_server.errors import NotFound
from archive_server.store import Store
from personas.errors import suggestion
from personas.game.setup import MELEE, TWIN_DUEL
from personas.roles import CELLS
from soak.epochs import persona_of
from soak.opponents.stock import OPPONENTS
from soak.roster import starters
from soak.who import Who, is_name, resolve, starter


def look_up(store: Store, who: str, epoch: int) -> Who:
    """The panel of `epoch` goes before the stock opponents of the same names."""
    if is_name(who) and who.strip().casefold() not in OPPONENTS:
        return resolve(who, store.path)
    panel = [persona_of(each) for each in store.epoch(epoch).spec.panel if not each.is_bot] if epoch else []
    shipped = [*map(starter, starters()), *map(starter, (MELEE, TWIN_DUEL))]
    everyone = (*(each.persona for each in shipped), *OPPONENTS.values(), *panel)
    named = {persona.name.casefold(): persona for persona in everyone}
    if persona := named.get(who.strip().casefold()):
        return Who(persona)
    known = [*map(str, CELLS), "default", "champion", "starter", *named]
    raise NotFound(f"there is no persona, cell or opponent {who[:80]!r}{suggestion(who[:80], known)}")


def lasting_name(who: Who) -> str:
    """What finds the same persona again, after its cell has changed hands."""
    return str(who.stored.id) if who.stored else who.persona.name


def present_epoch(store: Store) -> int:
    with store.reading() as db:
        return current_epoch(db)
