"""Printed commands, read by real shells."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from wolfmesa import shell

WORDS = [
    "results/my study", "Zoë's", "a$b`c", "it's $5", "‘so’ $1", "harm > 0.01", "n=[100,300]", "a,b",
    "role_mix={'value': 1}", "@home", "#1", "a;b&c|d", "--max-alpha", "timetable.period=30",
    r"C:\Users\ann\edges.csv", "*.csv", "~", "(1)", "0.10", "1e3", "10kb", "0x10",
]  # fmt: skip


@pytest.mark.parametrize(
    ("system", "program", "start"), [("posix", "bash", "-c"), ("nt", "pwsh", "-Command")]
)
def test_a_shell_passes_on_each_word_as_it_was(monkeypatch, tmp_path, system, program, start):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    monkeypatch.setattr(shell, "os", SimpleNamespace(name=system, environ={}))
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    words = shell.command_line(*WORDS).removeprefix("wolfmesa")
    line = f"{'& ' * (system == 'nt')}'{sys.executable}' echo.py{words}"
    said = subprocess.run([program, start, line], capture_output=True, cwd=tmp_path, check=True)
    assert json.loads(said.stdout) == WORDS
