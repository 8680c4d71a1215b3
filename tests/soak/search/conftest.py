import pytest

from archive_server.client import ArchiveClient
from tests.soak.search.landscape import Landscape


@pytest.fixture
def archive(tmp_path):
    with ArchiveClient.open(tmp_path / "personas.db", create=True) as client:
        yield client


@pytest.fixture
def landscape():
    return Landscape()
