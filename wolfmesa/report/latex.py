"""A table as LaTeX, to `\\input` in a document that loads booktabs."""

import re

from wolfmesa.report.section import SUBSCRIPT, Table, worded

_SYMBOLS = {
    "α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta", "ζ": r"\zeta", "μ": r"\mu",
    "ν": r"\nu", "σ": r"\sigma", "χ": r"\chi", "Δ": r"\Delta", "ℓ": r"\ell", "×": r"\times",
    "·": r"\cdot", "∝": r"\propto", "≤": r"\leq", "≥": r"\geq", "±": r"\pm", "−": "-", "⁺": "^+",
    "<": "<", ">": ">", "|": "|",
}  # fmt: skip
_ESCAPES = str.maketrans(
    {sign: rf"\{sign}" for sign in "#$%&_{}"}
    | {sign: f"${command}$" for sign, command in _SYMBOLS.items()}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"–": "--", "\n": " ", "\r": " ", "[": "{[}", "*": "{*}"}  # After \\, these two are options.
)
_MINUS = re.compile(r"(?<![\w-])-(?=\d)")


def _escaped(text: str) -> str:
    """Splitting leaves plain text, a symbol and its subscript, in turn."""
    pieces = SUBSCRIPT.split(_MINUS.sub("−", text))
    parts = [pieces[0].translate(_ESCAPES)]
    for symbol, index, plain in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        parts += [
            rf"${_SYMBOLS.get(symbol, symbol)}_{{\mathrm{{{index}}}}}$",
            plain.translate(_ESCAPES),
        ]
    return "".join(parts)


def to_latex(table: Table) -> str:
    words = worded(table)
    heading, *rows = (
        " & ".join(map(_escaped, row)) + r" \\" for row in (words.columns, *words.values)
    )
    lines = [
        f"% {' '.join(table.caption.split())}",
        rf"\begin{{tabular}}{{{'l' * words.shape[1]}}}",
        *(r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
