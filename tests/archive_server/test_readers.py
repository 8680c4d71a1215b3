"""The server's reads, which must not hold up its posts."""

import asyncio
import threading
from pathlib import Path

import pytest

from archive_server import readers
from archive_server.api import in_reader
from archive_server.errors import Gone
from archive_server.sql import one_value
from archive_server.store import Store
from archive_server.views import export
from tests.archive_server.builders import blocks, persona, send

COUNT = "SELECT count(*) FROM samples"


def served(read):
    with Store.open(Path("personas.db")) as store:
        return asyncio.run(in_reader(read, store))


def test_a_post_commits_while_a_slow_page_is_still_reading(archive):
    def page(store):
        with store.reading() as db:
            before = one_value(db, COUNT)
            poster = threading.Thread(target=send, args=(archive, persona(1), blocks(1, 0.5)))
            poster.start()
            poster.join()
            return before, one_value(db, COUNT)

    assert served(page) == (0, 10)


def test_a_quick_page_sees_one_snapshot(archive, monkeypatch):
    monkeypatch.setattr(readers, "SNAPSHOT_SECONDS", 3600)
    poster = threading.Thread(target=send, args=(archive, persona(1), blocks(1, 0.5)))

    def page(store):
        with store.reading() as db:
            poster.start()
            poster.join(0.3)
            return one_value(db, COUNT)

    assert served(page) == 0
    poster.join()
    assert archive.overview().samples == 10


def test_an_export_holds_no_lock_between_its_pages_and_ends_where_it_began(archive, monkeypatch):
    monkeypatch.setattr(readers, "SNAPSHOT_SECONDS", 3600)
    monkeypatch.setattr(export, "_PAGE", 4)
    send(archive, persona(1), blocks(1, 0.5))

    def download(store):
        return [page for page in export.csv_file(store, {})[1] if send(archive, 1, blocks(1, 0.5))]

    assert [page.count("\n") for page in served(download)] == [1, 4, 4, 2]


def test_a_read_refuses_a_file_that_has_gone(archive):
    def page(store):
        Path("personas.db").rename("moved.db")
        try:
            return store.overview()
        finally:
            Path("moved.db").rename("personas.db")

    with pytest.raises(Gone):
        served(page)
