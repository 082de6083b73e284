"""Every reply ever received, in one SQLite file that the processes of a machine can share."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import filelock

from wolfmesa.errors import BadInput, Stopped

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"wolf")
_TABLES = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE exchanges (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL, received TEXT, url TEXT, model TEXT, served_by TEXT,
    seed INTEGER, day INTEGER, agent TEXT, role TEXT, instructions TEXT, situation TEXT,
    reply TEXT, problem TEXT, prompt_tokens INTEGER, reply_tokens INTEGER, resends INTEGER,
    node INTEGER
);
CREATE INDEX exchanges_by_key ON exchanges (key);
CREATE TABLE bills (name TEXT PRIMARY KEY, requests INTEGER, tokens INTEGER, cost REAL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Exchange(NamedTuple):
    """One prompt and its reply."""

    key: str  # Shared by the attempts at one question.
    received: str
    url: str
    model: str
    served_by: str  # The model, as the endpoint named it.
    seed: int
    day: int
    agent: int | None  # Its node. Version 0.1.0 did not store it.
    pseudonym: str  # What other agents' prompts call it.
    role: str
    instructions: str
    situation: str
    reply: str
    problem: str | None  # Why the reply was unusable.
    prompt_tokens: int
    reply_tokens: int
    resends: int  # After time-outs and HTTP errors.

    @property
    def prompt(self) -> str:
        return f"{self.instructions}\n\n{self.situation}"


_STORED_AS = {"agent": "node", "pseudonym": "agent"}
_COLUMNS = ", ".join(_STORED_AS.get(name, name) for name in Exchange._fields)


class Cache:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._readable = _COLUMNS if _has_nodes(database) else _COLUMNS.replace("node", "NULL")

    def add(self, exchange: Exchange) -> None:
        marks = ", ".join("?" * len(exchange))
        self.database.execute(f"INSERT INTO exchanges ({_COLUMNS}) VALUES ({marks})", exchange)

    def attempts(self, key: str) -> list[Exchange]:
        """Up to the first usable reply: if two processes asked at once, both go on from that."""
        query = f"SELECT {self._readable} FROM exchanges WHERE key = ? ORDER BY id"
        stored = [Exchange(*row) for row in self.database.execute(query, [key])]
        usable = (count for count, each in enumerate(stored, 1) if not each.problem)
        return stored[: next(usable, None)]

    def __iter__(self) -> Iterator[Exchange]:
        rows = self.database.execute(f"SELECT {self._readable} FROM exchanges ORDER BY id")
        return map(Exchange._make, rows)


@contextmanager
def open_cache(path: Path, create: bool = False) -> Iterator[Cache]:
    """Each write is a transaction of its own, so a killed process loses none."""
    if path.is_dir():
        raise BadInput(f"{path} is a folder: give llm.cache the name of a file")
    if not (create or path.exists()):
        raise BadInput(f"there is no LLM cache at {path}: name yours with --llm-cache")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        connection = sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
        with closing(connection) as database:
            if create and _is_blank(database):
                with filelock.FileLock(f"{path}.lock"):
                    if _is_blank(database):
                        database.executescript(_TABLES)
            _check_format(database, path)
            if create and not _has_nodes(database):  # Earlier versions overlook the new column.
                with filelock.FileLock(f"{path}.lock"):
                    if not _has_nodes(database):
                        database.execute("ALTER TABLE exchanges ADD COLUMN node INTEGER")
            database.execute("PRAGMA synchronous = NORMAL")
            yield Cache(database)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise _not_ours(path) from None
        raise Stopped(f"the LLM cache {path} cannot be used: {error}") from None


def _is_blank(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT 1 FROM sqlite_master").fetchall()


def _has_nodes(database: sqlite3.Connection) -> bool:
    query = "SELECT 1 FROM pragma_table_info('exchanges') WHERE name = 'node'"
    return bool(database.execute(query).fetchall())


def _check_format(database: sqlite3.Connection, path: Path) -> None:
    [[owner]] = database.execute("PRAGMA application_id")
    [[written_in]] = database.execute("PRAGMA user_version")
    if owner != _APPLICATION_ID:
        raise _not_ours(path)
    if written_in > FORMAT_VERSION:
        raise BadInput(f"{path} has format {written_in}: upgrade wolfmesa to open it")


def _not_ours(path: Path) -> BadInput:
    return BadInput(f"{path} is not an LLM cache of wolfmesa's: name another file")
