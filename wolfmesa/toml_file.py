"""Reads a TOML file of the user's."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wolfmesa.errors import BadInput

MAX_FILE_BYTES = 1_000_000


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        curly = ': write " in place of curly quotation marks' * bool(re.search("= *[“„‘]", text))
        raise BadInput(f"{error}{curly}") from None


@contextmanager
def toml_file(path: Path, kind: str) -> Iterator[dict[str, Any]]:
    """Gives its contents. Whatever is refused, here or in the block, is said of this file."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"a {kind} file is at most {MAX_FILE_BYTES:,} bytes")
        if not (values := _parsed(path.read_text("utf-8-sig"))):
            raise BadInput("the file is empty")
        yield values
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text: save it as UTF-8") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
