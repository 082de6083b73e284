"""What the usual headings of columns and names of attributes mean."""

import re
from collections.abc import Iterable
from itertools import permutations

# These name the ends wherever they stand, and the first pair wins.
_ENDS = (
    ("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("sender", "receiver"),
    ("source", "destination"), ("node1", "node2"), ("nodea", "nodeb"), ("id1", "id2"),
    ("fromnodeid", "tonodeid"), ("sourceid", "targetid"), ("fromid", "toid"),
    ("nodefrom", "nodeto"), ("fromnode", "tonode"), ("vertex1", "vertex2"),
    ("sender", "recipient"), ("origin", "destination"), ("follower", "followee"),
    ("follower", "followed"), ("ego", "alter"), ("src", "trg"), ("src", "tgt"),
)  # fmt: skip
_COUNTERPARTS = (
    *_ENDS, ("1", "2"), ("a", "b"), ("x", "y"), ("i", "j"), ("u", "v"), ("origin", "dest"),
    ("home", "away"), ("winner", "loser"), ("citing", "cited"), ("caller", "callee"),
    ("buyer", "seller"), ("predator", "prey"), ("exporter", "importer"), ("first", "second"),
)  # fmt: skip
_PEOPLE = (
    "user|account|person|people|member|actor|author|student|customer|character|hero|player|"
    "employee|director|reviewer|follower|following|followee|followed|friend|contact|sender|"
    "recipient|receiver|retweeter|mention|who|whom|parent|child|node|vertex|gene|protein"
)
_THINGS = (
    "item|movie|film|product|group|event|paper|book|comic|page|tag|hashtag|artist|song|track|club|"
    "business|company|board|course|project|repo|forum|thread|topic|post|article|venue|game"
)
# In order of preference, and whether 0 surely means no link: a payment may have the value 0.
_WEIGHTS = {
    "weights?": True,
    "(edge|link|tie)weights?|wt|wgt|counts?|freq|frequency|strength|multiplicity": True,
    "value|w|n": False,
    ".*weight.*|rating|score|sign|amount": False,
}
_NO_MEASURE = (
    r"|unnamed\d*|index|key|(edge|row)?id|t|ts|.*(time|timestamp|date)|year|month|week|day|"
    "start|end|type|kind|label|layer|colou?r"
)


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def named_ends(headings: Iterable[str]) -> tuple[int, int] | None:
    names = list(map(plain, headings))
    pairs = ((names.index(a), names.index(b)) for a, b in _ENDS if a in names and b in names)
    return next(pairs, None)


def counterparts(headings: Iterable[str]) -> list[tuple[int, int]]:
    """The pairs of columns such as from_user and to_user, or HouseA and HouseB."""
    return [
        (one, other)
        for (one, first), (other, second) in permutations(enumerate(map(plain, headings)), 2)
        if any(
            (first.startswith(a) and second == b + first.removeprefix(a))
            or (first.endswith(a) and second == first.removesuffix(a) + b)
            for a, b in _COUNTERPARTS
        )
    ]


def likely_ends(headings: list[str]) -> list[tuple[int, int]]:
    """Counterparts, and the only two words for nodes, such as user and friend."""
    nodes = [number for number, heading in enumerate(headings) if kind_of_node(heading)]
    return counterparts(headings) + ([(nodes[0], nodes[1])] if len(nodes) == 2 else [])


def sound_like_header(row: list[str], below: list[list[str]]) -> bool:
    """Words for nodes, or a pair such as HouseA and HouseB, above names that look otherwise."""
    fields = [field for fields in below for field in fields if re.search(r"[^\W\d]", field)]
    if sum(bool(kind_of_node(field)) or plain(field) == "name" for field in row) > 1:
        return bool(fields)
    for pair in counterparts(row):
        one = row[pair[0]]
        alike = re.escape(one[:-1]) + r"(.|.?\d+)"
        if one[-1] in "1A" and len(one) > 2 and not kind_of_node(one[:-1]):
            alike += r"|.*\d" if one[-1] == "1" else "|.*[AB]"  # As the genes BRCA1 and BRCA2 do.
        if fields and not any(re.fullmatch(alike, field) for field in fields):
            return True
    return False


def is_follower(heading: str) -> bool:
    return re.fullmatch(r"followers?(id|(screen|user)?name)?", plain(heading)) is not None


def kind_of_node(heading: str) -> str | None:
    """`user` for User_ID."""
    found = re.fullmatch(f"({_PEOPLE}|{_THINGS})s?(id|(screen)?name)?", plain(heading))
    return found[1] if found else None


def two_kinds(one: str, other: str) -> bool:
    """Whether they head different things, such as users and items, which may share a number."""
    kinds = {kind_of_node(one), kind_of_node(other)}
    return len(kinds) == 2 and None not in kinds and not kinds.isdisjoint(_THINGS.split("|"))


def weight_among(names: Iterable[str]) -> tuple[int, bool] | None:
    """Which of them is the weight, and whether surely."""
    plains = list(map(plain, names))
    for pattern, sure in _WEIGHTS.items():
        if len(found := [n for n, name in enumerate(plains) if re.fullmatch(pattern, name)]) == 1:
            return found[0], sure
    return None


def is_no_measure(heading: str) -> bool:
    return re.fullmatch(_NO_MEASURE, plain(heading)) is not None


def is_no_node(heading: str) -> bool:
    name = plain(heading)
    if len(name) == 1 or name in ("id", "start", "end"):  # As in s,t or v,w.
        return False
    return is_no_measure(name) or bool(weight_among([name]))
