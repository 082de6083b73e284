"""Writes a folder's tables, figures, summary and page from its stored episodes."""

import base64
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import shorten

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from wolfmesa.files import to_csv, to_json, write_whole
from wolfmesa.report import sections, style
from wolfmesa.report.claims import against_the_paper
from wolfmesa.report.latex import to_latex
from wolfmesa.report.llm import llm_usage
from wolfmesa.report.results import AllFailed, Results
from wolfmesa.report.section import SUBSCRIPT, Image, Picture, Section, Table, worded
from wolfmesa.studies.episodes import NothingYet, resuming
from wolfmesa.studies.executors import Runner, open_runner
from wolfmesa.studies.store import Folder, writes_csv


@dataclass
class Chapter:
    sections: list[Section]
    name: str = ""
    title: str = ""
    about: str = ""
    provenance: str = ""
    warnings: list[str] = field(default_factory=list)  # They come before anything else.
    unfinished: bool = False
    failed_episodes: int = 0

    @property
    def answer(self) -> str:
        """What was found, in one sentence. An unfinished study has found nothing yet."""
        return "" if self.unfinished else next(filter(None, (s.answer for s in self.sections)), "")

    def as_text(self) -> str:
        """The answer and the headline tables, for a terminal."""
        heading = f"{self.title}\n{self.provenance}" if self.title else ""
        blocks = [*self.warnings, *filter(None, [self.answer, heading])]
        for section in self.sections:
            tables = [part for part in section.parts if isinstance(part, Table) and part.headline]
            blocks += [*(f"{table.caption}\n{_aligned(table)}" for table in tables), *section.notes]
        return "\n\n".join(blocks)


def _aligned(table: Table) -> str:
    columns = [[heading, *cells] for heading, cells in worded(table).items()]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join(("  " + "  ".join(line)).rstrip() for line in zip(*padded, strict=True))


def write_report(folder: str | Path, *, workers: int | None = 1) -> Chapter:
    """Write the report, tables and figures of a results folder, without simulating.

    The result's `answer` is the report's first sentence, and `as_text()` what commands print.
    The studies of `reproduce` are shared among `workers` processes; `None` is one for each core.
    """
    store = Folder(folder)
    store.manifest()  # Refuse anything else before locking it.
    with open_runner(workers) as run, store.claimed() as manifest, style.styled():
        if "studies" in manifest:
            return write_joint_report(store.path, manifest["studies"], run)
        try:
            return _write_study(Results(store.path))
        except AllFailed as none:  # That a model refuses every episode is a finding too.
            usage = [llm_usage(none.failed)] if "llm_replies" in none.failed else []
            chapter = Chapter(usage, "", none.title, "", "every episode failed")
            _note_failures(chapter, none.failed)
            _write_files(store.path, none.title, [chapter])
            return chapter


def write_joint_report(folder: Path, names: list[str], run: Runner) -> Chapter:
    """One page for several studies, each in its own subfolder. The caller holds the lock."""
    studies = {}
    for name in (name for name in names if (folder / name / "episodes").exists()):
        with suppress(NothingYet):
            studies[name] = Results(folder / name)
    largest_first = sorted(studies.values(), key=lambda each: -len(each.episodes))
    chapters = sorted(run(_write_chapter, largest_first), key=lambda each: names.index(each.name))
    with style.styled():
        claims = against_the_paper(
            {n: each for n, each in studies.items() if each.built_in_name == n}
        )
        opening = Chapter([claims] if claims else [])
        if waiting := [name for name in names if name not in studies]:
            opening.warnings = [
                f"Unfinished: these studies have not run yet: {', '.join(waiting)}."
            ]
        opening.warnings += [f"{each.name}: {line}" for each in chapters for line in each.warnings]
        opening.unfinished = bool(waiting) or any(each.unfinished for each in chapters)
        _write_files(folder, "WolfSociety, reproduced", [opening, *chapters])
    return opening


def _write_chapter(results: Results) -> Chapter:
    with style.styled(), Folder(results.folder).claimed():
        return replace(_write_study(results, with_claims=False), name=results.folder.name)


def _write_study(results: Results, with_claims: bool = True) -> Chapter:
    study, manifest = results.study, results.manifest
    parts = [sections.ANALYSES[name](results) for name in results.analyses]
    if not (study.sensitivity or "accounts" in results.analyses):
        parts.insert(min(1, len(parts)), sections.curves(results))
    if "llm_replies" in results.everything:
        parts.append(llm_usage(results.everything))
    if with_claims and results.built_in_name:
        claims = against_the_paper({results.built_in_name: results})
        parts += [claims] if claims else []
    chapter = Chapter(parts, "", study.title, study.about, _provenance(results))
    if results.unfinished:
        chapter.unfinished = True
        chapter.warnings.append(
            f"Unfinished: {results.unfinished} Whatever the rest could overturn is left out. "
            f"To go on: {resuming(results.folder)}"
        )
    if len(results.failed):
        _note_failures(chapter, results.failed)
    csv = {"episodes.csv": to_csv(results.everything)} if writes_csv(manifest["study"]) else {}
    _write_files(results.folder, study.title, [chapter], csv)
    return chapter


def _note_failures(chapter: Chapter, failed: pd.DataFrame) -> None:
    chapter.failed_episodes = len(failed)
    chapter.warnings.append(
        f"{len(failed):,} episodes failed, and count neither as collapses nor as survivals. "
        f"Running the study again retries them. The first: {failed['error'].iloc[0]}"
    )
    table = Table("failed", "Failed episodes", failed[["series", "n", "k", "seed", "error"]])
    chapter.sections.insert(
        0, Section("Failed episodes", "No figure below includes these.", [table])
    )


def _provenance(results: Results) -> str:
    study, manifest = results.study, results.manifest
    count = len(manifest["seeds"])
    seeds = "an adaptive search" if study.search else f"{count:,} seed{'s' * (count > 1)} a cell"
    settings = {"model": study.model, "criterion": study.criterion} | study.base
    if isinstance(network := settings.get("network"), dict):
        settings["network"] = network["source"]
    return "; ".join(
        [
            f"{len(results.episodes):,} episodes, {seeds}{' on a refined grid' * study.refine}",
            f"model version {manifest['model_version']}",
            *(
                f"{name} = {shorten(str(value), 200)}"
                for name, value in settings.items()
                if value is not None
            ),
        ]
    )


def _with_subscripts(text: str) -> Markup:
    return Markup(SUBSCRIPT.sub(r"\1<sub>\2</sub>", escape(text)))


def _write_files(
    folder: Path, title: str, chapters: list[Chapter], more: dict[str, str] | None = None
) -> None:
    """The page shows every chapter; the other files are those of the first."""
    own, files = chapters[0], dict[str, bytes | str](more or {})
    for section in own.sections:
        for place, part in enumerate(section.parts):
            if isinstance(part, Table):
                files[f"tables/{part.name}.csv"] = to_csv(part.rows)
                files[f"tables/{part.name}.tex"] = to_latex(part)
            elif isinstance(part, Picture):
                pictures = style.saved(part.figure)
                files |= {f"figures/{part.name}.{kind}": each for kind, each in pictures.items()}
                svg, width = base64.b64encode(pictures["svg"]), 100 * part.figure.get_figwidth()
                section.parts[place] = Image(part.caption, svg.decode(), int(width))
        files |= {f"tables/{name}": to_csv(rows) for name, rows in section.files.items()}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("wolfmesa.report", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["subscripts"] = _with_subscripts
    page = templates.get_template("page.html")
    files["report.html"] = page.render(title=title, chapters=chapters, worded=worded)
    summary = {"unfinished": own.unfinished, "warnings": own.warnings, "title": title}
    summary["answer"] = own.answer or None
    summary |= {name: value for section in own.sections for name, value in section.summary.items()}
    notes = [note for section in own.sections for note in section.notes]

    Folder(folder).remove_outputs({}, keep=files)
    # The list of files goes first, so that a crash leaves none that it does not name.
    listed = to_json(summary | {"notes": notes, "files": sorted(files)})
    for name, content in ({"summary.json": listed} | files).items():
        write_whole(folder / name, content)
