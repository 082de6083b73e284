"""A criterion as text: comparisons of an episode's fields, which are read and never run."""

import ast
import operator
import re
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import pandas as pd

from wolfmesa.errors import BadInput, unknown

MAX_LENGTH = 500
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
}  # fmt: skip
_SWITCHES = {"true": True, "false": False}
_IN_BACKTICKS = re.compile(r"`([^`]+)`")


class Comparison:
    """Such as `harm > 0.01`, or `collapsed and collapse_day <= 10`."""

    def __init__(self, text: str) -> None:
        self.text, self.fields, self.quoted_texts = text, list[str](), list[str]()
        # A field whose name has spaces is written in backticks, as in pandas.
        self._quoted = {f"_{rank}_": name for rank, name in enumerate(_IN_BACKTICKS.findall(text))}
        names = iter(self._quoted)
        try:
            if len(text) > MAX_LENGTH:
                raise SyntaxError
            tree = ast.parse(_IN_BACKTICKS.sub(lambda _: next(names), text).strip(), mode="eval")
            self._test = self._condition(tree.body)
            self.field = (
                self.fields[0] if isinstance(tree.body, ast.Name) else None
            )  # If that is all.
            if not self.fields:
                raise SyntaxError
        except (SyntaxError, ValueError, IndexError):
            raise BadInput(
                f"criterion = {text!r:.80} is not allowed: compare fields and numbers, as in "
                "'harm > 0.01', joined by and, or and not; for more, give a function",
                "criterion",
            ) from None

    def _condition(self, node: ast.expr) -> Callable[[pd.DataFrame], pd.Series]:
        match node:
            case ast.BoolOp(joint, values):
                join = operator.and_ if isinstance(joint, ast.And) else operator.or_
                parts = list(map(self._condition, values))
                return lambda table: reduce(join, (part(table) for part in parts))
            case ast.UnaryOp(ast.Not(), operand):
                opposite = self._condition(operand)
                return lambda table: ~opposite(table)
            case ast.Compare(left, [how], [right]) if type(how) in _COMPARISONS:
                one, other = self._value(left), self._value(right)
                return lambda table: _compared(type(how), one(table), other(table))
            case ast.Compare(left, [how, *rest], [middle, *others]) if rest:
                halves = ast.Compare(left, [how], [middle]), ast.Compare(middle, rest, others)
                return self._condition(ast.BoolOp(ast.And(), list(halves)))
            case ast.Name():
                switch = self._value(node)
                return lambda table: _as_switch(switch(table))
        raise SyntaxError

    def _value(self, node: ast.expr) -> Callable[[pd.DataFrame], pd.Series]:
        match node:
            case ast.Name(name) if name not in _SWITCHES:
                self.fields.append(field := self._quoted.get(name, name))
                return lambda table: table[field].infer_objects()
            case ast.Name(name):
                value: Any = _SWITCHES[name]
            case ast.Constant(int() | float() | str() as value):
                self.quoted_texts += [value] if isinstance(value, str) else []
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as size)):
                value = -size
            case _:
                raise SyntaxError
        return lambda table: pd.Series(value, table.index)

    def met_by(self, episodes: pd.DataFrame) -> pd.Series:
        """A comparison with a field that an episode leaves undefined is false."""
        for field in self.fields:
            if field not in episodes:
                raise unknown("field in the criterion", field, map(str, episodes))
        return self._test(episodes)


def _is_text(values: pd.Series) -> bool:
    return isinstance(values.iloc[0], str)


def _compared(how: type, one: pd.Series, other: pd.Series) -> pd.Series:
    met = one.notna() & other.notna()
    if met.any():
        if _is_text(one[met]) != _is_text(other[met]):
            name = one.name or other.name
            raise BadInput(f"the criterion compares text with a number, at {name!r}", "criterion")
        met[met] = _COMPARISONS[how](one[met], other[met]).to_numpy(bool)
    return met


def _as_switch(values: pd.Series) -> pd.Series:
    if not values.dropna().isin([0, 1]).all():
        name = values.name
        raise BadInput(f"{name} is not true or false: compare it, as in '{name} > 1'", "criterion")
    return values.isin([1])


@cache
def comparison(text: str) -> Comparison:
    return Comparison(text)


def with_criterion(episodes: pd.DataFrame, criterion: str) -> pd.DataFrame:
    """Return the same episodes, with collapse recounted by a comparison such as `harm > 0.01`."""
    met = comparison(criterion).met_by(episodes)
    if "error" in episodes and episodes["error"].notna().any():
        met = met.astype("boolean").where(episodes["error"].isna())
    return episodes.assign(collapsed=met, criterion=criterion)
