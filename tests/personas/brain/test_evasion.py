from statistics import mean

from personas.game.battle import fight
from soak.opponents.stock import OPPONENTS
from tests.personas.genomes import persona


def test_it_concedes_less_to_a_good_rammer_than_an_orbit_does():
    def conceded(evade):
        return mean(fight(persona(evade=evade), OPPONENTS["bully"], seed=seed).sides[1].score for seed in range(8))

    assert conceded("on") < 0.85 * conceded("off")


def test_it_changes_nothing_against_an_enemy_that_stays_where_it_is():
    evading, plain = (fight(persona(evade=evade), OPPONENTS["spinner"], rounds=3) for evade in ("on", "off"))
    assert evading.digest == plain.digest
