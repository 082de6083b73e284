import warnings
from xml.etree import ElementTree

import pandas as pd

from wolfmesa.report import figures, style
from wolfmesa.report.latex import to_latex
from wolfmesa.report.section import Table


def test_latex_has_symbols_and_keeps_a_users_text_as_text():
    rows = {
        "series": [r"[50% & \input{x} $a_c$"],
        "shift": [-0.5],
        "shift_low": -1.0,
        "shift_high": 0.1,
    }
    lines = to_latex(Table("t", "One\n\\two", pd.DataFrame(rows))).splitlines()
    assert lines[0] == r"% One \two"
    assert lines[3] == r"series & $\Delta$$\alpha_{\mathrm{c}}$ \\"
    assert lines[5] == (
        r"{[}50\% \& \textbackslash{}input\{x\} \$a\_c\$ & $-$0.500 {[}$-$1.00, 0.100] \\"
    )


def test_svg_has_real_subscripts_and_any_script_with_at_most_one_note():
    rows = pd.DataFrame({"series": ["防御 $x_1$"], "shift": 1, "shift_low": 0, "shift_high": 2})
    with style.styled(), warnings.catch_warnings(record=True, action="always") as said:
        one, other = (style.saved(figures.forest(rows, {"shift": "$α_c$"})) for _ in range(2))
    texts = list(ElementTree.fromstring(one["svg"]).itertext())
    assert "防御 $x_1$" in texts and {"α", "c"} <= set(texts)
    assert len(said) <= 1 and one == other
