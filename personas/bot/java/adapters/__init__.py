"""The Java that joins a brain to a game. `$name` marks what an export fills in."""

from importlib.resources import files
from string import Template

from personas.bot.colours import ROLE_COLOURS
from personas.persona import Persona
from personas.senses import BULLET_HIT_BULLET, BULLET_HIT_ENEMY, BULLET_HIT_ME, LARGEST_IN_MESSAGE


def adapter(file: str, persona: Persona, name: str) -> str:
    """`name` holds nothing that Java or a shell would need quoted."""
    body, turret, bullet = (", ".join(map(str, bytes.fromhex(colour[1:]))) for colour in ROLE_COLOURS[persona.role])
    kinds = {"hit_enemy": BULLET_HIT_ENEMY, "hit_me": BULLET_HIT_ME, "hit_bullet": BULLET_HIT_BULLET}
    template = Template(files(__name__).joinpath(file).read_text(encoding="ascii"))
    return template.substitute(kinds, name=name, body=body, turret=turret, bullet=bullet, largest=LARGEST_IN_MESSAGE)
