import hashlib
import json
import os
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
    active = {gene.name: genome[gene.name] for gene in genome.active_genes()}
    assert other.replace(active).hash == genome.hash
    name = rng.choice([name for name in active if other[name] != genome[name]])
    assert genome.replace({name: other[name]}).hash != genome.hash


def in_a_later_release(script, *, default, before=None):
    """Runs the script on a copy of the package that has one more gene, in a part that is always active."""
    shutil.copytree(Path(personas.__file__).parent, "personas", dirs_exist_ok=True)
    (power,) = Path("personas", "brain").rglob("power.py")
    gene = f'number("whim", {default}, 0, 9, "", "New."),'
    power.write_text(power.read_text().replace("genes=(", f"genes=({gene}", 1))
    history = json.loads(Path("personas/gene_history.json").read_text())
    history["added"] |= {} if before is None else {"whim": before}
    Path("personas/gene_history.json").write_text(json.dumps(history))
    start = f"import json; from personas.genome import Genome; old = Genome.from_json({RELEASED!r}); "
    command = [sys.executable, "-B", "-c", f"{start}print(json.dumps({script}))"]
    return json.loads(subprocess.run(command, env=os.environ | {"PYTHONPATH": "."}, capture_output=True).stdout)


def test_a_new_gene_leaves_a_stored_persona_as_it_was_and_this_install_can_read_it():
    digest, value, stored = in_a_later_release("[old.hash, old['whim'], old.to_json()]", default=2)
    assert "whim" not in GENES
    assert (digest, value, Genome.from_json(stored).hash) == (NEUTRAL.hash, 2, NEUTRAL.hash)


def test_so_does_tuning_the_default_of_that_gene():
    script = "[old.hash, old['whim'], Genome.from_json(Genome().to_json())['whim'], old.replace({'whim': 5}).hash]"
    *kept, changed = in_a_later_release(script, default=5, before=2)
    assert kept == [NEUTRAL.hash, 2, 5]
    assert changed != NEUTRAL.hash
