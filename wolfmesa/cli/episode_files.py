"""What `wolfmesa run --out` writes."""

import json
import sys
from pathlib import Path
from typing import Any

import wolfmesa
from wolfmesa.dashboard import replay as replays
from wolfmesa.episode import Episode
from wolfmesa.errors import BadInput
from wolfmesa.files import to_csv, to_json, write_whole
from wolfmesa.model import WolfSociety
from wolfmesa.model.record import expected_rows
from wolfmesa.parameters import Parameters

_SUMMARY = "episode.json"
_FIRST_FILES = (
    _SUMMARY,
    "daily.csv",
    "episode.png",
    "episode.pdf",
)  # Of a summary that lists none.
_RECORD = ("messages", "deliveries", "orders")
_FILES = (
    *_FIRST_FILES,
    "episode.svg",
    "agents.csv",
    "network.gexf",
    "replay.html",
    *(f"{each}.csv" for each in _RECORD),
)
_MAX_ROWS_UNASKED = 1_000_000  # About what a spreadsheet holds.
_MAX_EDGES_FOR_GEPHI = 500_000


def worth_recording(p: Parameters) -> bool:
    return expected_rows(p) <= _MAX_ROWS_UNASKED


def replay_of(model: WolfSociety) -> replays.Replay | None:
    return None if replays.excess(model.parameters) else replays.Replay(model)


def check_folder(folder: Path) -> None:
    """Only the files of an earlier episode are ever replaced."""
    if folder.is_file():
        raise BadInput(f"{folder} is a file: name a folder")
    try:
        summary = json.loads((folder / _SUMMARY).read_bytes())
        ours = summary.get("files", _FIRST_FILES) if summary["tool"] == "wolfmesa" else ()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        ours = ()
    if taken := [name for name in _FILES if (folder / name).exists() and name not in ours]:
        raise BadInput(
            f"{folder / taken[0]} is not wolfmesa's, and would be lost: name another folder"
        )


def write(
    folder: Path,
    episode: Episode,
    twin: Episode | None,
    fields: dict[str, Any],
    replay: replays.Replay | None,
) -> None:
    from wolfmesa.report import style
    from wolfmesa.report.episode_figure import episode_figure
    from wolfmesa.report.gexf import to_gexf

    p, agents = episode.parameters, episode.agents
    if twin:
        agents = agents.assign(harm=agents["loss"] - twin.agents["loss"])
    files: dict[str, bytes | str] = {
        "daily.csv": to_csv(episode.daily),
        "agents.csv": to_csv(agents),
    }
    with style.styled():
        pictures = style.saved(episode_figure(episode, twin))
    files |= {f"episode.{kind}": content for kind, content in pictures.items()}
    files |= {f"{name}.csv": to_csv(getattr(episode, name)) for name in _RECORD if p.record}
    if drawn := episode.n_edges <= _MAX_EDGES_FOR_GEPHI:
        files["network.gexf"] = to_gexf(episode)
    if replay:
        files["replay.html"] = replay.page()
    summary = {"tool": "wolfmesa", "model_version": wolfmesa.MODEL_VERSION, **fields}
    summary |= {"parameters": p.model_dump(mode="json"), "files": [_SUMMARY, *files]}
    for name in set(_FILES) - {_SUMMARY, *files}:
        (folder / name).unlink(missing_ok=True)
    for name, content in ({_SUMMARY: to_json(summary)} | files).items():
        write_whole(folder / name, content)
    notes = [f"Wrote {', '.join(summary['files'])} to {folder}."]
    notes += ["For messages, deliveries and orders too, add --record."] * (not p.record)
    notes += [f"Gephi's file is left out above {_MAX_EDGES_FOR_GEPHI:,} edges."] * (not drawn)
    notes += [f"The replay is left out: {replays.excess(p)}."] * (not replay)
    print(*notes, file=sys.stderr)
