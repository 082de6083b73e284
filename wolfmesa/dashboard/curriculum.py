"""The lessons. `tests/dashboard/test_lessons.py` holds each to its words, on unseen seeds too."""

from typing import Any, NamedTuple

SEEDS = range(1, 31)


class Lesson(NamedTuple):
    title: str
    question: str
    predictions: tuple[str, ...]
    answer: int  # The right prediction, counted from 1.
    presets: dict[str, dict[str, Any]]
    explanation: tuple[str, ...]


TIPPING_POINT = Lesson(
    "The tipping point",
    "A thousand traders, and a pump-and-dump. We raise the share of wolves from 1% to 5%, a point "
    "at a time. How does the chance of collapse grow?",
    (
        "Steadily: each point adds about as much risk",
        "Hardly at all, then all at once",
        "It stays small: 5% is too few",
    ),
    2,
    {f"{percent}% harmful": {"n": 1000, "alpha": percent / 100} for percent in range(1, 6)},
    (
        "Up to 2% a collapse is rare. From 4% it is nearly certain.",
        "Yet nothing jumps inside the society: each added point of wolves reaches more accounts, "
        "by a little less each time. The jump comes from the test. A collapse needs 55% reached, "
        "and the seeds lie close together, so they cross that line almost as one.",
    ),
)

SIZE = Lesson(
    "Does size matter?",
    "Wolves are 3% of every society here, from a village of 100 to a town of 2,000. "
    "Which collapses more often?",
    ("The small one", "All alike: the share is the same", "The large one"),
    3,
    {f"N = {n:,}": {"n": n, "alpha": 0.03} for n in (100, 300, 2000)}
    | {f"N = {n:,}, no leaders": {"n": n, "alpha": 0.03, "leaders": 0} for n in (100, 2000)},
    (
        "The same share seldom brings down 100 traders, and usually brings down 2,000.",
        "Much of the reason is who the wolves are. Only bots' messages are relayed, and a pack "
        "fills its leaders' places first. Three wolves have a single bot; sixty have 34. Take "
        "the leaders away, and most of the gap in reach closes.",
        "The small society still collapses less often then, since its seeds scatter more widely.",
    ),
)

_VALUE_TRADERS = {"n": 500, "alpha": 0.03, "role_mix": {"value": 1}}
REACH_OR_CONFORMITY = Lesson(
    "Reach against conformity",
    "Five hundred value traders, 3% of them wolves. Which does more harm: doubling how much each "
    "trader follows the crowd, or doubling how many others each is linked to?",
    ("Doubling conformity", "Doubling reach", "They do about the same"),
    2,
    {
        "As published": _VALUE_TRADERS,
        "Conformity × 2": _VALUE_TRADERS | {"conformity_scale": 2},
        "Reach × 2": _VALUE_TRADERS | {"mean_degree": 16},
    },
    (
        "Twice the reach makes collapse likelier than not. Twice the conformity changes almost "
        "nothing.",
        "That is largely built in, and is no finding about real crowds. The test counts an account "
        "as reached once a wolf's message is delivered to it, believed or not, so conformity "
        "cannot move these marks sideways. It acts only on the price. And only value traders use "
        "conformity at all, which is why this society has no others.",
        "A mark that held beyond the line is a seed whose price was near its value by then.",
    ),
)

PLACEMENT = Lesson(
    "Where the wolves sit",
    "Just ten wolves among a thousand traders. They may take the newest accounts, random ones, or "
    "the best connected. Can ten be enough?",
    ("No, wherever they sit", "Yes, but only on the hubs", "Yes, wherever they sit"),
    2,
    {
        label: {"n": 1000, "k": 10, "placement": placement}
        for placement, label in (
            ("newest", "Newest accounts"),
            ("random", "Random accounts"),
            ("hubs", "The hubs"),
        )
    },
    (
        "On the hubs, ten wolves nearly always succeed. Anywhere else they rarely do.",
        "The newest accounts have the fewest links, so they reach even less than random ones. The "
        "paper's pump-and-dump seats its wolves there: its critical shares are those of a weakly "
        "placed attacker.",
    ),
)

LESSONS = (TIPPING_POINT, SIZE, REACH_OR_CONFORMITY, PLACEMENT)
