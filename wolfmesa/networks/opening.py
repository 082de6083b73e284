"""The bytes and the text of a user's file, with any failure told in one line."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wolfmesa.errors import BadInput

MAX_BYTES = 1_000_000_000
_CHUNK = 1 << 18
_SPREADSHEET = "it is a spreadsheet: save the sheet as CSV (CSV UTF-8 in Excel)"
_NOT_TEXT = (
    (rb"PK\x03\x04.*(xl/|\[Content_Types\]|opendocument\.spread)|\xd0\xcf\x11\xe0", _SPREADSHEET),
    (
        rb"PK\x03\x04|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]",
        "it is an archive: unpack it, and give the one file that is needed",
    ),
    (rb"\x1f\x8b", "it is gzipped: unpack it, or end its name in .gz"),
    (
        rb"PAR1\x15|ARROW1|\x93NUMPY|\x80[\x02-\x05]|RD[AX]\d\n|X\n\0|MATLAB \d|\x89HDF|SQLite f",
        "it is a program's own binary format: save the table as CSV",
    ),
    (rb"version https://git-lfs", "it is a Git LFS pointer: fetch the file itself"),
)


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Puts the file's name before whatever goes wrong in reading it."""
    try:
        yield
    except UnicodeDecodeError:
        raise BadInput(f"{source}: not UTF-8 text: save it as UTF-8 (CSV UTF-8 in Excel)") from None
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"{source}: {getattr(error, 'strerror', None) or error}") from None
    except BadInput as error:
        raise BadInput(f"{source}: {error}") from None


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise BadInput(f"the file is too large: the limit for its format is {limit // 10**6:,} MB")


def bytes_of(path: Path) -> bytes:
    check_bytes(path.stat().st_size, MAX_BYTES)
    content = io.BytesIO()
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        while chunk := file.read(_CHUNK):  # Asking for the limit at once would reserve it all.
            content.write(chunk)
            check_bytes(content.tell(), MAX_BYTES)
    whole = content.getvalue()
    for mark, advice in _NOT_TEXT:
        if re.match(mark, whole[:4096], re.DOTALL):
            raise BadInput(advice)
    return whole


def text_of(content: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
