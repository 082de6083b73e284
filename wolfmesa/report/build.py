"""Writes a folder's tables, figures, summary and page from its stored episodes."""

import base64
import json
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from wolfmesa.files import to_csv, to_json, write_whole
from wolfmesa.report import sections, style
from wolfmesa.report.claims import against_the_paper
from wolfmesa.report.results import Results
from wolfmesa.report.section import Section, Table, worded
from wolfmesa.studies.store import Folder


@dataclass
class Chapter:
    sections: list[Section]
    name: str = ""
    title: str = ""
    about: str = ""
    provenance: str = ""
    warnings: list[str] = field(default_factory=list)
    failed_episodes: int = 0
    images: dict[str, str] = field(default_factory=dict)

    def as_text(self) -> str:
        """The headline tables, for a terminal."""
        tables = [p for s in self.sections for p in s.parts if isinstance(p, Table) and p.headline]
        blocks = [f"{table.caption}\n{_aligned(table)}" for table in tables]
        heading = [f"{self.title}\n{self.provenance}"] if self.title else []
        return "\n\n".join([*heading, *blocks, *self.warnings])


def _aligned(table: Table) -> str:
    columns = [[heading, *cells] for heading, cells in worded(table).items()]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join(("  " + "  ".join(line)).rstrip() for line in zip(*padded, strict=True))


def write_report(folder: str | Path) -> Chapter:
    """Rebuild the report of a results folder, without simulating. Returns its opening chapter."""
    store = Folder(folder)
    store.manifest()  # Refuse anything else before locking it.
    with store.claimed() as manifest, style.styled():
        if "studies" in manifest:
            return write_joint_report(store.path, manifest["studies"])
        return _write_study(_open(store.path))


def write_joint_report(folder: Path, names: list[str]) -> Chapter:
    """One page for several studies, each in its own subfolder. The caller holds the lock."""
    begun = [name for name in names if (folder / name / "episodes").exists()]
    studies, chapters = {name: _open(folder / name) for name in begun}, []
    with style.styled():
        for name, results in studies.items():
            with Folder(results.folder).claimed():
                chapters.append(_write_study(results, with_claims=False))
            chapters[-1].name = name
        claims = against_the_paper(
            {n: each for n, each in studies.items() if each.built_in_name == n}
        )
        opening = Chapter([claims] if claims else [])
        opening.warnings = [f"{name} has not run yet." for name in names if name not in begun]
        opening.warnings += [f"{each.name}: {line}" for each in chapters for line in each.warnings]
        _write_files(folder, "WolfSociety, reproduced", [opening, *chapters])
    return opening


def _open(folder: Path) -> Results:
    with warnings.catch_warnings(action="ignore"):  # The report itself says what is missing.
        return Results(folder)


def _write_study(results: Results, with_claims: bool = True) -> Chapter:
    study, manifest = results.study, results.manifest
    parts = [sections.ANALYSES[name](results) for name in results.analyses]
    parts.insert(min(1, len(parts)), sections.curves(results))
    if "llm_replies" in results.episodes:
        parts.append(sections.llm_usage(results))
    if with_claims and results.built_in_name:
        claims = against_the_paper({results.built_in_name: results})
        parts += [claims] if claims else []
    seeds = "an adaptive search" if study.search else f"{len(manifest['seeds']):,} seeds a cell"
    provenance = (
        f"{len(results.episodes):,} episodes, {seeds}; model version {manifest['model_version']}"
    )
    provenance += "".join(f"; {name} = {value}" for name, value in study.base.items())
    chapter = Chapter(parts, "", study.title, study.about, provenance)
    if missing := results.planned - len(results.episodes) - len(results.failed):
        chapter.warnings.append(
            f"{missing:,} episodes are missing: run the study again to add them."
        )
    if len(results.failed):
        chapter.failed_episodes = len(results.failed)
        chapter.warnings.append(
            f"{len(results.failed):,} episodes failed, and count neither as collapses nor as "
            "survivals. Running the study again retries them. "
            f"The first: {results.failed['error'].iloc[0]}"
        )
        failures = Table(
            "failed", "Failed episodes", results.failed[["series", "n", "k", "seed", "error"]]
        )
        parts.insert(0, Section("Failed episodes", "No figure below includes these.", [failures]))
    _write_files(results.folder, study.title, [chapter])
    return chapter


def _write_files(folder: Path, title: str, chapters: list[Chapter]) -> None:
    """The page shows every chapter; the other files are those of the first."""
    own, files = chapters[0], dict[str, bytes | str]()
    for part in (part for section in own.sections for part in section.parts):
        if isinstance(part, Table):
            files[f"tables/{part.name}.csv"] = to_csv(part.rows)
        else:
            png, pdf = style.png_and_pdf(part.figure)
            files |= {f"figures/{part.name}.png": png, f"figures/{part.name}.pdf": pdf}
            own.images[part.name] = base64.b64encode(png).decode()
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("wolfmesa.report", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html")
    files["report.html"] = page.render(title=title, chapters=chapters, worded=worded)
    summary = {name: value for section in own.sections for name, value in section.summary.items()}
    summary |= {"warnings": own.warnings, "files": sorted(files)}

    with suppress(OSError, ValueError, KeyError):  # An earlier report's leftovers would mislead.
        earlier = set(json.loads((folder / "summary.json").read_bytes())["files"]) - files.keys()
        for path in [*folder.glob("tables/*"), *folder.glob("figures/*")]:
            if path.relative_to(folder).as_posix() in earlier:
                path.unlink()
    for name, content in (files | {"summary.json": to_json({"title": title} | summary)}).items():
        write_whole(folder / name, content)
