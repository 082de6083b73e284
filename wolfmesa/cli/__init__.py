"""The command line. Each command's module is imported only when it runs, to keep `--help` quick."""

import io
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from wolfmesa.cli.parser import build_parser
from wolfmesa.errors import BadInput, Stopped, StoppedWithRemedy
from wolfmesa.garbage import collect_seldom
from wolfmesa.text_values import value_of

_RESUMABLE = ("study", "reproduce", "grid", "sensitivity", "rerun", "accounts", "arena")


def command() -> None:
    """`main`, in a process of its own."""
    collect_seldom()
    sys.exit(main())


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 2 bad input, 1 anything else."""
    for stream in (sys.stdout, sys.stderr):
        # A file or a pipe on Windows would get a code page with no α.
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")
    options = build_parser().parse_args(arguments)
    # The matrices here are small, and threads would only compete with the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.formatwarning = lambda message, *_, **__: f"wolfmesa: note: {message}\n"
    go_on = ". Finished episodes are kept: run the same command to go on" * (
        options.command in _RESUMABLE
    )
    try:
        _refuse_early(options)
        import_module("wolfmesa.plugins").look_in(Path.cwd())
        import_module(f"wolfmesa.cli.{options.command.replace('-', '_')}").main(options)
    except BadInput as error:
        return _fail(str(error), 2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Stopped, OSError, MemoryError) as error:
        said = isinstance(error, StoppedWithRemedy)
        return _fail(f"{str(error) or 'out of memory'}{'' if said else go_on}", 1)
    except KeyboardInterrupt:
        return _fail(f"interrupted{go_on}", 1)
    return 0


def _refuse_early(options: Namespace) -> None:
    """The commonest mistakes, before Mesa and Numba take a second to load."""
    if options.command == "study":
        import_module("wolfmesa.studies.built_in").study_file(options.study)
    elif given := {name: text for name in ("n", "alpha") if (text := vars(options).get(name))}:
        from wolfmesa.declare import validate
        from wolfmesa.engine.size import SizeParameters
        from wolfmesa.networks.simple import MAX_AGENTS

        size = {name: value_of(text) for name, text in given.items()}
        validate(SizeParameters, {"n": MAX_AGENTS} | size)


def _fail(line: str, status: int) -> int:
    print("wolfmesa:", *line.split(), file=sys.stderr)
    return status
