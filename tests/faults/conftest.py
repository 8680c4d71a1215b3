import shutil

import pytest

from tests.faults.farm import Farm, start_cheap_archive


@pytest.fixture(scope="session")
def cheap_archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("cheap") / "personas.db"
    start_cheap_archive(path)
    return path


@pytest.fixture
def farm(cheap_archive, tmp_path):
    with Farm(shutil.copy(cheap_archive, tmp_path / "personas.db")) as farm:
        yield farm
