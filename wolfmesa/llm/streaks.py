"""Counts requests running that brought nothing of use, across the workers of a command."""

import json

from wolfmesa.llm.cache import Cache
from wolfmesa.llm.parameters import LLM

_ANY_ROLE = ""
_OURS = "name = ? AND setting = ?"


class Streaks:
    """One for each role, since a setting may work for traders alone, and one for all together."""

    def __init__(self, cache: Cache, llm: LLM, command: str) -> None:
        self._execute = cache.database.execute
        self._key = command, json.dumps(llm.sampling, sort_keys=True)
        self._ended: set[str] = set()  # The roles whose last reply here was usable.
        known = self._execute(f"SELECT 1 FROM streaks WHERE {_OURS} AND proven", self._key)
        self.proven = bool(known.fetchall())  # Whether the setting has given a usable reply.

    def end(self, role: str) -> None:
        self.proven = True
        for each in {role, _ANY_ROLE} - self._ended:
            self._execute("REPLACE INTO streaks VALUES (?, ?, ?, 1, 0)", [*self._key, each])
            self._ended.add(each)

    def extend(self, role: str | None) -> int:
        """Gives the longer of the two streaks. With no role, only that of all together grows."""
        self._ended -= {role, _ANY_ROLE}
        upsert = (
            "INSERT INTO streaks VALUES (?, ?, ?, 0, 1) ON CONFLICT (name, setting, role) "
            "DO UPDATE SET unusable = unusable + 1 RETURNING unusable"
        )
        roles = {role or _ANY_ROLE, _ANY_ROLE}
        return int(max(self._execute(upsert, [*self._key, r]).fetchall()[0][0] for r in roles))
