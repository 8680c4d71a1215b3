import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import personas
from personas.gene_history import ORIGINAL_GENES
from personas.genome import GENES, Genome
from soak.opponents.stock import NEUTRAL, OPPONENTS
from tests.personas.genomes import random_genome
from tests.personas.record_genes import unrecorded

RELEASED = {"schema": 1, "genes": {name: value for name, value in NEUTRAL.items() if name in ORIGINAL_GENES}}


def test_every_gene_is_in_the_history():
    assert not unrecorded(), "run `python -m tests.personas.record_genes`, and see 'Adding a gene' in the manual"


def test_the_stock_genomes_never_change():
    """Archives find personas by these hashes, so no new gene, default or part may move one."""
    names = "wall-follower", "orbiter", "matcher", "firewalker", "sentry", "veteran", "rival", "gunner", "spiker"
    hashes = " ".join(OPPONENTS[name].genome.hash for name in names)
    assert (NEUTRAL.hash, hashlib.sha256(hashes.encode()).hexdigest()[:16]) == ("f94ef31da0d017ef", "ae1b807e8774c1fd")


def test_the_stock_genomes_are_complete():
    stock = json.loads((Path(personas.__file__).parents[1] / "soak" / "opponents" / "stock.json").read_text())
    assert all(each["genome"]["genes"].keys() >= ORIGINAL_GENES for each in stock)


@given(st.randoms(use_true_random=True))
def test_identity_is_the_active_genes(rng):
    genome, other = random_genome(rng), random_genome(rng)
    active = {gene.name: genome[gene.name] for gene in genome.active_genes(melee=True)}
    assert other.replace(active).hash == genome.hash
    name = rng.choice([name for name in active if other[name] != genome[name]])
    assert genome.replace({name: other[name]}).hash != genome.hash


def copy_with_power_edited(pattern, replacement):
    """Copies the package here, and edits a part that is always active."""
    shutil.copytree(Path(personas.__file__).parent, "personas", dirs_exist_ok=True)
    (power,) = Path("personas", "brain").rglob("power.py")
    power.write_text(re.sub(pattern, replacement, power.read_text(), count=1))


def in_the_copy(start, script):
    command = [sys.executable, "-B", "-c", f"import json\n{start}\nprint(json.dumps({script}))"]
    path = os.pathsep.join([".", os.environ["PYTHONPATH"]])
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path}))


def in_a_later_release(script, *, default, before=None, start=""):
    """Runs the script on a copy of the package that has one more gene."""
    copy_with_power_edited(r"genes=\(", f'genes=(number("whim", {default}, 0, 9, "", "New."),')
    history = json.loads(Path("personas/gene_history.json").read_text())
    history["added"] |= {} if before is None else {"whim": before}
    Path("personas/gene_history.json").write_text(json.dumps(history))
    return in_the_copy(f"from personas.genome import Genome; old = Genome.from_json({RELEASED!r})\n{start}", script)


def test_a_new_gene_leaves_a_stored_persona_as_it_was_and_this_install_can_read_it():
    digest, value, stored = in_a_later_release("[old.hash, old['whim'], old.to_json()]", default=2)
    assert "whim" not in GENES
    assert (digest, value, Genome.from_json(stored).hash) == (NEUTRAL.hash, 2, NEUTRAL.hash)


def test_so_does_tuning_the_default_of_that_gene():
    script = "[old.hash, old['whim'], Genome.from_json(Genome().to_json())['whim'], old.replace({'whim': 5}).hash]"
    *kept, changed = in_a_later_release(script, default=5, before=2)
    assert kept == [NEUTRAL.hash, 2, 5]
    assert changed != NEUTRAL.hash


IN_THE_ARCHIVE = """
from archive_server.client import ArchiveClient
from archive_server.models import NewPersona
from tests.console.web.family import begin_epoch
with ArchiveClient.open("personas.db", create=True) as archive:
    answer = {}"""
PIN = "archive.pin(NewPersona(genome=old.to_json(), skill='strong')).id"


def done_by_a_later_release(deed):
    return in_a_later_release("answer", default=2, start=IN_THE_ARCHIVE.format(deed))


def test_a_later_release_does_not_register_a_stored_persona_again(cli):
    Path("old.json").write_text(json.dumps(RELEASED))
    assert cli("pin", "old.json", "--json").json["pin"]["id"] == 1
    assert done_by_a_later_release(PIN) == 1


def test_this_install_shows_a_persona_that_a_release_with_one_more_gene_stored(cli):
    stored = done_by_a_later_release(PIN)
    assert Genome(cli("show", stored, "--json").json["genome"]["genes"]).hash == NEUTRAL.hash


def test_this_install_soaks_in_an_epoch_that_a_release_with_one_more_gene_began(cli):
    done_by_a_later_release("begin_epoch(archive)")
    assert cli("soak", "--battles", 4, "--jobs", 1, "--port", 0, "--json").json["samples"] == 4


def test_tuning_the_default_moves_no_stock_genome():
    copy_with_power_edited(r'"power_boost_rate", [\d.]+', '"power_boost_rate", 0.55')
    start = "from personas.genome import Genome; from soak.opponents.stock import NEUTRAL, OPPONENTS"
    genomes = "Genome(), NEUTRAL, *(each.genome for each in OPPONENTS.values())"
    default, *stock = in_the_copy(start, f"[genome['power_boost_rate'] for genome in ({genomes})]")
    assert default == 0.55
    assert stock == [genome["power_boost_rate"] for genome in (NEUTRAL, *(each.genome for each in OPPONENTS.values()))]
