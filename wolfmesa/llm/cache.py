"""Every reply ever received, in one SQLite file that the processes of a machine can share."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import filelock

from wolfmesa.errors import BadInput, Stopped

FORMAT_VERSION = 1
# Why a reply was unusable, as it is stored.
CUT_OFF = "it was cut off at the limit on tokens"
REFUSED = "the model refused"
NOT_A_COMPLETION = "the endpoint sent something other than a chat completion"  # Only in 0.1.0.

_REMEDIES: dict[str | None, str] = {
    CUT_OFF: ": raise llm.max_reply_tokens, or let the model think less",
    REFUSED: "",
}
_ANY_REMEDY = ": try again, or try another llm.response_format or model"
_MAX_QUOTED = 150
_APPLICATION_ID = int.from_bytes(b"wolf")
_TABLES = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE exchanges (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL, received TEXT, url TEXT, model TEXT, served_by TEXT,
    seed INTEGER, day INTEGER, agent TEXT, role TEXT, instructions TEXT, situation TEXT,
    reply TEXT, problem TEXT, prompt_tokens INTEGER, reply_tokens INTEGER, resends INTEGER
);
CREATE INDEX exchanges_by_key ON exchanges (key);
CREATE TABLE bills (name TEXT PRIMARY KEY, requests INTEGER, tokens INTEGER, cost REAL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_LATER_COLUMNS = {"node": "INTEGER", "provider": "TEXT"}
_STREAKS = """CREATE TABLE IF NOT EXISTS streaks (
    name TEXT, setting TEXT, role TEXT, proven INTEGER, unusable INTEGER,
    PRIMARY KEY (name, setting, role)
)"""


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
    resends: int  # After passing faults.
    provider: str | None = None  # As the endpoint named it, or else its host. 0.1.0 stored none.

    @property
    def complaint(self) -> str:
        """What was wrong with it, what it said, and what to do."""
        said = f", saying {self.reply[:_MAX_QUOTED]!r}" * bool(self.reply.strip())
        return f"{self.problem}{said}{_REMEDIES.get(self.problem, _ANY_REMEDY)}"

    @property
    def source(self) -> str:
        """Who really answered."""
        return f"{self.served_by or self.model} at {self.provider or urlsplit(self.url).hostname}"

    @property
    def prompt(self) -> str:
        return f"{self.instructions}\n\n{self.situation}"


_STORED_AS = {"agent": "node", "pseudonym": "agent"}
_COLUMNS = [_STORED_AS.get(name, name) for name in Exchange._fields]
_INSERT = f"INSERT INTO exchanges ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"


class Cache:
    def __init__(self, database: sqlite3.Connection, writable: bool) -> None:
        self.database, self.writable = database, writable
        absent = _absent_columns(database)
        self._readable = ", ".join("NULL" if name in absent else name for name in _COLUMNS)

    def add(self, exchange: Exchange) -> None:
        self.database.execute(_INSERT, exchange)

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
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        writable = all(os.access(each, os.W_OK) for each in (path, path.parent) if each.exists())
        with closing(_connection(path, writable)) as database:
            if create and writable:
                _bring_up_to_date(database, path)
            _check_format(database, path)
            database.execute("PRAGMA synchronous = NORMAL")
            yield Cache(database, writable)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise _not_ours(path) from None
        raise Stopped(f"the LLM cache {path} cannot be used: {error}") from None


def _is_blank(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT 1 FROM sqlite_master").fetchall()


def _connection(path: Path, writable: bool) -> sqlite3.Connection:
    """Even to read, SQLite makes files beside the cache, unless it is told that none can change."""
    unmerged = Path(f"{path}-wal").exists()
    how = "" if writable else "?mode=ro" if unmerged else "?immutable=1"
    address = path.absolute().as_uri() + how
    return sqlite3.connect(address, 60, isolation_level=None, check_same_thread=False, uri=True)


def _absent_columns(database: sqlite3.Connection) -> list[str]:
    present = {
        name for [name] in database.execute("SELECT name FROM pragma_table_info('exchanges')")
    }
    return [name for name in _LATER_COLUMNS if name not in present]


def _bring_up_to_date(database: sqlite3.Connection, path: Path) -> None:
    """Earlier versions overlook what has been added, so the format is still the same."""
    if not (_is_blank(database) or _absent_columns(database)):
        return
    if not _is_blank(database):
        _check_format(database, path)
    with filelock.FileLock(f"{path}.lock"):
        if _is_blank(database):
            database.executescript(_TABLES)
        database.execute(_STREAKS)
        for name in _absent_columns(database):
            database.execute(f"ALTER TABLE exchanges ADD COLUMN {name} {_LATER_COLUMNS[name]}")


def _check_format(database: sqlite3.Connection, path: Path) -> None:
    [[owner]] = database.execute("PRAGMA application_id")
    [[written_in]] = database.execute("PRAGMA user_version")
    if owner != _APPLICATION_ID:
        raise _not_ours(path)
    if written_in > FORMAT_VERSION:
        raise BadInput(f"{path} has format {written_in}: upgrade wolfmesa to open it")


def _not_ours(path: Path) -> BadInput:
    return BadInput(f"{path} is not an LLM cache of wolfmesa's: name another file")
