"""Commands for the user to copy, as this installation is started and as any shell reads them."""

import os
import re
import shlex

_CURLY_QUOTES = "‘’‚‛"  # PowerShell takes these for ' too.


def _quoted(word: str) -> str:
    """So that a POSIX shell and PowerShell both read it as it is."""
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    if not re.search(r'["$`!“”„]|\\\\|\\$', word):
        return f'"{word}"'
    if os.name == "nt":  # The two have no common way to put an apostrophe in such a word.
        return "'" + re.sub(f"['{_CURLY_QUOTES}]", r"\g<0>\g<0>", word) + "'"
    return shlex.quote(word)


def command_line(*words: str) -> str:
    launcher = os.environ.get("WOLFMESA_LAUNCHER")
    program = ["py" if os.name == "nt" else "python3", launcher] if launcher else ["wolfmesa"]
    return " ".join(map(_quoted, [*program, *words]))
