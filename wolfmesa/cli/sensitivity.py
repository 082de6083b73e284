"""`wolfmesa sensitivity`"""

from argparse import Namespace
from pathlib import Path
from typing import Any

from wolfmesa.cli.parser import settings_from
from wolfmesa.cli.study import carry_out
from wolfmesa.declare import validate
from wolfmesa.errors import BadInput
from wolfmesa.studies.definition import Study
from wolfmesa.text_values import value_of


def _range(text: str) -> tuple[str, list[Any]]:
    name, _, span = text.partition("=")
    try:
        ends = [
            end if isinstance(end := value_of(word), int) else float(word)
            for word in span.split(":")
        ]
    except ValueError:
        ends = []
    if len(ends) != 2:
        raise BadInput(f"--vary {text} is not allowed: give NAME=LOW:HIGH, as in bot_share=0.4:0.8")
    return name.strip(), ends


def main(options: Namespace) -> None:
    settings, vary = settings_from(options), list(map(_range, options.vary))
    names = [*settings, *(name for name, _ in vary)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise BadInput(f"{twice[0]} is given twice")
    design = {"vary": dict(vary), "method": options.method, "samples": options.samples}
    design["outcomes"] = options.outcome or ["collapsed" if "criterion" in settings else "severity"]
    keys = {"title": "Sensitivity", "base": settings, "sensitivity": design}
    keys |= {} if options.seeds is None else {"seeds": options.seeds}
    carry_out(validate(Study, keys), Path(options.out or "results/sensitivity"), options)
