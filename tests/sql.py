"""Reads an archive's file behind the product's back."""

import sqlite3
from contextlib import closing


def query(sql, path="personas.db"):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()
