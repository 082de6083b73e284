"""Runs the examples of the docs, each page in a folder of its own.

A block marked `title="name"` is saved under that name. One marked `no-run` is only parsed, and one
marked `output` must be printed.
"""

import ast
import inspect
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from wolfmesa import Parameters, WolfSociety, __version__, run_episode
from wolfmesa.cli import parameters
from wolfmesa.cli.parser import build_parser

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def commands(block):
    for line in block.replace("\\\n", " ").splitlines():
        words = shlex.split(line.replace("python3 wolf ", "wolfmesa "), comments=True)
        if words[:1] == ["wolfmesa"] and words[1] not in ("test", "uv"):
            yield words[1:]


def steps(page):
    """The page as lines of one Python program."""
    for language, marks, block in BLOCK.findall(page.read_text("utf-8")):
        if title := re.search(r'title="(.+)"', marks):
            yield f"Path({title[1]!r}).write_text({block!r}); importlib.invalidate_caches()"
        elif language == "python":
            ast.parse(block)
            yield "" if "no-run" in marks else block
        elif language == "sh":
            for words in commands(block):
                build_parser().parse_args(words)
                yield "" if "no-run" in marks else f"assert wolfmesa.cli.main({words!r}) == 0"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    if program := "\n".join(steps(page)).strip():
        opening = "import importlib, wolfmesa.cli\nfrom pathlib import Path\n"
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-c", opening + program],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        for _, marks, block in BLOCK.findall(page.read_text("utf-8")):
            assert "output" not in marks.split() or block in done.stdout


def test_the_parameter_page_is_current():
    assert (PROJECT / "docs/parameters.md").read_text("utf-8") == parameters.page()


def test_the_python_reference_is_current():
    page = runpy.run_path(str(PROJECT / "docs/make_reference.py"))["page"]()
    assert (PROJECT / "docs/python.md").read_text("utf-8") == page


@pytest.mark.parametrize("entry", [run_episode, WolfSociety])
def test_help_shows_every_keyword_with_a_default_that_means_not_given(entry):
    defaults = {n: each.default for n, each in inspect.signature(entry).parameters.items()}
    keywords = {name: defaults[name] for name in Parameters.model_fields}
    for scenario in ("s1", "s3"):
        assert Parameters(**keywords | {"scenario": scenario}) == Parameters(scenario=scenario)


def test_a_bare_import_is_enough_for_the_modules_that_the_docs_name():
    code = "import wolfmesa; wolfmesa.estimate.expected_reach, wolfmesa.errors.EpisodeFailed"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_field_of_an_episode_is_documented():
    page = (PROJECT / "docs/model.md").read_text("utf-8")
    fields = [
        name for name in run_episode(n=50).fields if not name.startswith("benign_loss_share_")
    ]
    assert [name for name in fields if f"`{name}`" not in page] == []


def test_the_version_is_the_same_everywhere():
    assert f"version: {__version__}" in (PROJECT / "CITATION.cff").read_text("utf-8")
    assert f"## {__version__}" in (PROJECT / "CHANGELOG.md").read_text("utf-8")


def test_the_analysis_notebook_runs(tmp_path):
    notebook = nbformat.read(PROJECT / "analysis/exponents.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    assert "b_N" in notebook.cells[-1].outputs[0].data["text/plain"]
