import pytest

from personas.brain.guns.choices import ALL_GUNS
from personas.brain.state import PARTS, genes_of
from personas.errors import PersonasError
from personas.genes import Gun, Part, number
from personas.genome import GENES


def test_a_gene_that_two_parts_declare_is_refused():
    rival = Part(name="echo", help="", genes=(number("knn_width", 1, 0, 1, "", ""),))
    with pytest.raises(PersonasError, match="gene knn_width is declared twice: by knn and by echo"):
        genes_of([*PARTS, rival])


def test_two_parts_cannot_share_a_name():
    with pytest.raises(PersonasError, match="part head_on is declared twice"):
        genes_of([*PARTS, Part(name="head_on", help="")])


def test_every_choice_of_gun_is_a_gun():
    assert tuple(gun.name for gun in ALL_GUNS if isinstance(gun, Gun)) == GENES["gun"].choices
