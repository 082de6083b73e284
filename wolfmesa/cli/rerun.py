"""`wolfmesa rerun`"""

import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten
from typing import Any

import pandas as pd

import wolfmesa
from wolfmesa.errors import BadInput, StoppedWithRemedy
from wolfmesa.studies.accounts import keep_ranking, ranking_file
from wolfmesa.studies.episodes import load_results, unfinished
from wolfmesa.studies.rerun import Stored, compare
from wolfmesa.studies.store import Folder


def main(options: Namespace) -> None:
    original, new = Path(options.folder), Path(options.out)
    names = Folder(original).manifest().get("studies", [""])
    if any(Path(name).name != name or name == ".." for name in names):
        raise BadInput(f"{original} names a study outside itself")
    if new.resolve().is_relative_to(original.resolve()):
        raise BadInput(f"--out {new} is not allowed: name a new folder outside {original}")
    pairs = [(Stored(original / name), new / name) for name in names]
    if all(_is_finished(folder) for _, folder in pairs):
        raise BadInput(
            f"{new} holds results already, which would not be computed again: name a new folder"
        )
    for stored, _ in pairs:
        if why := unfinished(stored.manifest, load_results(stored.folder, quietly=True)):
            print(f"{stored.folder} is unfinished: {why} The others are compared.")
    _ask([stored for stored, _ in pairs], options.yes)
    if names != [""]:
        with (store := Folder(new)).claimed("studies"):
            store.describe(studies=names)
    for stored, folder in pairs:
        with TemporaryDirectory() as scratch:
            study = stored.study(Path(scratch))
            if (ranking := ranking_file(stored.folder)).exists():
                keep_ranking(folder, pd.read_parquet(ranking))
            wolfmesa.run_study(study, folder, workers=options.workers, scheduler=options.scheduler)
    wolfmesa.write_report(new)
    print(f"Report: {new / 'report.html'}")
    matches = [_say_how_they_compare(stored, folder) for stored, folder in pairs]
    if not all(matches):
        raise StoppedWithRemedy(f"the results do not match those of {original}")


def _is_finished(folder: Path) -> bool:
    try:
        return not unfinished(Folder(folder).manifest(), load_results(folder, quietly=True))
    except BadInput:
        return False


def _ask(folders: list[Stored], agreed: bool) -> None:
    imports = [name for stored in folders for name in stored.imports]
    files = [path for stored in folders for path in stored.files.values()]
    if not (imports or files):
        return
    # Quoted, so that a name cannot hide its own line with a terminal's escapes.
    lines = [f"The study imports {', '.join(map(repr, dict.fromkeys(imports)))}."]
    lines += ["It will run these stored files:"] * bool(files) + [
        f"  {str(path)!r}" for path in files
    ]
    print(
        *lines,
        "Such code can do anything that you can, so read it first.",
        sep="\n",
        file=sys.stderr,
    )
    if agreed:
        return
    print("Run it? [y/N] ", end="", file=sys.stderr, flush=True)
    try:
        answer = input()
    except (EOFError, OSError):
        answer = ""
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes"):
        raise BadInput("nothing was run: answer y, or give --yes, if you trust that code")


def _say_how_they_compare(stored: Stored, folder: Path) -> bool:
    found = compare(stored.folder, folder)
    if found.matches:
        print(
            f"{stored.folder}: all {found.episodes:,} episodes match, in {found.compared} fields."
        )
        return True
    line = f"{stored.folder}: {found.differing:,} of {found.episodes:,} episodes differ"
    if found.fields:
        line += f", in {shorten(', '.join(found.fields), 120, placeholder=' …')}"
    if found.absent:
        line += f"; {found.absent:,} were not repeated"
    print(f"{line}.")
    then, now = (_versions(each) for each in (stored.manifest, Folder(folder).manifest()))
    for name in (name for name in then if then[name] != now.get(name)):
        print(f"  {name} was {then[name]}, and is {now.get(name)}")
    if _digests(stored.manifest) != _digests(Folder(folder).manifest()):
        print(
            "  The code that ran was not that of its files: an attribute was set, or a file edited."
        )
    return False


def _versions(manifest: dict[str, Any]) -> dict[str, Any]:
    return {"the model version": manifest["model_version"], **manifest["libraries"]}


def _digests(manifest: dict[str, Any]) -> set[str]:
    return {code["digest"] for code in manifest.get("code", {}).values()}
