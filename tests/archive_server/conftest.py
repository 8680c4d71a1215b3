import pytest

from archive_server.client import ArchiveClient
from tests.archive_server.builders import begin


@pytest.fixture
def archive(tmp_path):
    """`personas.db`, in its first epoch."""
    with ArchiveClient.open(tmp_path / "personas.db", create=True) as client:
        begin(client)
        yield client
    with ArchiveClient.open(tmp_path / "personas.db"):  # whatever a test has stored, the file must not seem torn
        pass
