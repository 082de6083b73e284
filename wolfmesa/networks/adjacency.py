"""Tables with a row a node: adjacency matrices, and lists of neighbours."""

import io
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wolfmesa.errors import BadInput
from wolfmesa.networks import headings
from wolfmesa.networks.ids import all_normalised, normalised
from wolfmesa.networks.links import Array, Links, Weights
from wolfmesa.networks.rows import NUMBER, SAMPLE, Rows, matches, numbers
from wolfmesa.networks.simple import MAX_EDGES, check_size

_BLANK = r"(?i)^(|-|NA|NaN)$"
_SMALL = 4  # Up to this size, a few edges with their weights may happen to form a square.


def read_matrix(rows: Rows) -> Links | None:
    """With or without a header and row names. None if the rows are no matrix."""
    opening = rows.fields[:SAMPLE].to_pylist()
    titles = next((n for n, row in enumerate(opening) if sum(map(bool, row)) > 1), 0)
    rows = rows.below(titles)
    if len(rows) < 2 or not 3 <= (width := int(rows.widths.max())) <= MAX_EDGES // len(rows):
        return None
    if np.ptp(rows.widths) > 1 and re.match(NUMBER, rows[0][0]):
        return None  # A list of neighbours, or edges with more or fewer remarks.
    sample = _cells(rows.fields[1:SAMPLE], width)[:, 1:]
    if np.isnan(sample).mean() > 0.1 or (len(rows) > width + 1 and not _is_sparse(sample)):
        return None
    width = _filled(rows)
    cells, head = _cells(rows.fields, width), [normalised(field) for field in rows[0][:width]]
    names = all_normalised(rows.column(0)).to_pylist()
    counted = head in ([str(n + start) for n in range(len(head))] for start in (0, 1))
    headed = counted or not head[0] or not all(re.match(f"{NUMBER}|{_BLANK[4:]}", h) for h in head)
    tops = [name for name in head if name][-(width - 1) :]

    found: tuple[list[str], Array] | None = None
    labelled = len(rows) == width > 2 and sorted(set(tops)) == sorted(names[1:])
    if labelled and re.match(NUMBER, head[0]):  # The corner could be an id, or a cell.
        labelled = _is_adjacency(cells[1:, 1:]) and (counted or (cells == 0).mean() > 0.3)
    if labelled:
        place = {name: number for number, name in enumerate(tops)}
        found = names[1:], cells[1:, 1:][:, [place[name] for name in names[1:]]]
    elif (ends := headings.named_ends(head)) and not head[ends[0]].endswith("1"):
        return None
    elif len(rows) - 1 == width == len(head) and headed and _is_adjacency(cells[1:]):
        found = head, cells[1:]
    elif len(rows) == width and _is_adjacency(cells):
        found = [str(n + 1) for n in range(width)], cells
    elif len(rows) == width and headed and _is_adjacency(cells[1:, 1:], strictly=True):
        found = names[1:], cells[1:, 1:]  # R changes the headings, as from 1 to X1.
    elif (
        len(rows) == width - 1
        and len(set(names)) == len(rows)
        and _is_adjacency(cells[:, 1:], True)
    ):
        found = names, cells[:, 1:]
    if found:
        return _links(*found, note="It is an adjacency matrix.")._replace(skipped_lines=titles)
    if not _is_sparse(sample[:, : width - 1]) or width < 3:
        return None
    if len(set(names)) < len(rows) and not _is_sparse(cells[1:, :1]):
        return None
    apart = len({*names[1:], *tops}) == len(rows) + width - 2
    if headed and apart and width > 3 and np.isnan(cells[1:, 0]).all():
        note = "Its rows and its columns are two kinds of node."
        return _links(names[1:] + tops, cells[1:, 1:], note, offset=len(rows) - 1)
    raise BadInput(
        f"it looks like a matrix, but of {len(rows):,} rows by {width:,} columns: give each node a "
        "row and a column, or name the two ends of each edge with --columns"
    )


def _filled(rows: Rows) -> int:
    """The width without the empty columns that a spreadsheet leaves at the end."""
    width = int(rows.widths.max())
    while not rows.filled(width - 1).any():
        width -= 1
    return width


def _cells(fields: Any, width: int) -> Array:
    """0 where a cell is empty, and NaN where it is text."""
    text, lengths = pc.dictionary_encode(fields.flatten()), np.diff(fields.offsets)
    values = np.where(matches(text.dictionary, _BLANK), 0, numbers(text.dictionary))
    values[matches(text.dictionary, "(?i)^true$")] = 1
    values[matches(text.dictionary, "(?i)^false$")] = 0
    cells = np.zeros((len(fields), max(width, lengths.max())))
    cells[np.arange(cells.shape[1]) < lengths[:, None]] = values[np.asarray(text.indices)]
    return cells[:, :width]


def _is_sparse(cells: Array) -> bool:
    """Ones and zeros, or many zeros even in the first columns, where an edge would have ids."""
    if np.isin(cells, (0, 1)).all():
        return True
    return cells.shape[1] != 2 and bool(((cells[:, :3] == 0).mean(axis=0) > 0.3).all())


def _is_adjacency(cells: Array, strictly: bool = False) -> bool:
    if np.isnan(cells).any() or len(cells) < 3:
        return False
    if not cells.diagonal().any() or (len(cells) > _SMALL and np.allclose(cells, cells.T)):
        return True
    sparse = len(cells) > _SMALL and (cells == 0).mean() > 0.3
    return not strictly and bool(sparse or np.isin(cells, (0, 1)).all())


def _links(labels: list[str], cells: Array, note: str, offset: int = 0) -> Links:
    if "" in labels or len(set(labels)) < len(labels):
        twice = next(name for name in labels if not name or labels.count(name) > 1)
        raise BadInput(f"the matrix has a missing or repeated name, {twice!r}: give each its own")
    source, target = np.nonzero(cells)
    if (text := np.isnan(values := cells[source, target])).any():
        one, other = labels[source[text.argmax()]], labels[target[text.argmax()] + offset]
        raise BadInput(f"the matrix has no number in row {one!r}, column {other!r}")
    return Links(labels, source, target + offset, Weights(values), bool(offset), notes=(note,))


def read_neighbours(rows: Rows) -> Links | None:
    """Rows of any length, each a node and its neighbours. None unless that is plain."""
    if len(rows) > 3 and headings.plain(rows[0][0]) in ("id", "name", "node", "ego"):
        rows = rows.below(1)
    lengths = rows.widths
    if lengths.max() < 3 or rows.filled(int(lengths.max()) - 1).all():
        return None
    heads = all_normalised(pc.utf8_rtrim(rows.column(0), ":"))
    if pc.count_distinct(heads).as_py() < len(heads):
        return None
    fields = all_normalised(rows.fields.flatten())
    row = np.repeat(np.arange(len(rows)), lengths)
    listed = (np.diff(row, prepend=-1) == 0) & matches(fields, ".")
    place = pc.index_in(fields.filter(listed), heads)
    degrees = np.bincount(row[listed], minlength=len(rows))
    if place.null_count or np.unique(degrees).size < 3:
        return None
    note = "Each row is a node and its neighbours."
    return Links(heads, row[listed], np.asarray(place), notes=(note,))


def read_matrix_market(text: str) -> Links:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    # Network Repository writes one % in the banner, or the size line as a comment.
    text = re.sub(r"(?i)^%+ ?MatrixMarket", "%%MatrixMarket", text.strip(), count=1)
    opening = re.sub(r"\n%\s*((\d+) \2 \d+\s*\n\d+ \d+ *\n)", r"\n\1", text[:9999] + "\n", count=1)
    content = (opening[:-1] + text[9999:] + "\n").encode()
    try:
        rows, columns, entries, _, _, symmetry = mminfo(io.BytesIO(content))
        if rows != columns:
            raise BadInput(f"the matrix is {rows:,} by {columns:,}: a network's is square")
        check_size(rows, entries // 2 if entries > 2 * MAX_EDGES else 0)
        matrix = coo_array(mmread(io.BytesIO(content), spmatrix=False))
    except (BadInput, MemoryError):
        raise
    except Exception as error:  # SciPy raises all sorts on a malformed file.
        raise BadInput(f"not valid Matrix Market: {error!s:.200}") from None
    source, target = matrix.coords
    stored = source >= target if symmetry != "general" else slice(None)
    values = np.where(matrix.data.imag, np.nan, matrix.data.real)[stored]
    labels = pa.array(np.arange(1, rows + 1))
    return Links(labels, source[stored], target[stored], Weights(values), symmetry != "general")
