"""A family of pump-and-dump attacks, made of the built-in leaders, bots and traders."""

from typing import Any, Literal, Self

from wolfmesa.agents.promotion import Bot, Leader, PromotionParameters, Trader
from wolfmesa.declare import bounds, choices, number, option
from wolfmesa.errors import BadInput
from wolfmesa.networks.simple import MAX_AGENTS
from wolfmesa.options import Options

_LEADER, _BOT, _TRADER = Leader.Options(), Bot.Options(), Trader.Options()
_LEADERS = {"table": "table", "none": 0, "all": MAX_AGENTS}
_UNUSED = {
    "none": {"leader_intensity", "leader_share"},
    "all": {"bot_share", "bot_intensity", "trader_share"},
}
_OF_THE_TIMETABLE = {name for each in (_LEADER, _BOT, _TRADER) for name in vars(each)}
_BOT_SHARE = PromotionParameters.model_fields["bot_share"].default
_SELLING_DAYS = _LEADER.sell[1] - _LEADER.sell[0]

PUBLISHED_POSTS = _LEADER.push[1] - _LEADER.push[0] + 1


class Campaign(Options):
    """One attack of the arena's family of promotions. The defaults are the published attack."""

    leaders: Literal["table", "none", "all"] = option(
        "who both posts and trades: as many as in the paper's table, none, or all", "table"
    )
    bot_share: float = number(
        "the share of the others who only post; the rest only trade", 0, 1, _BOT_SHARE
    )
    first_post: int = number("the day of the first post", 0, 25, _LEADER.push[0])
    posts: int = number("the posts of each account that posts", 1, 100, PUBLISHED_POSTS)
    post_every: int = number("days from one post to the next", 1, 5, _LEADER.post_every)
    post_sentiment: float = number("the sentiment of a post", 0.1, 1, _LEADER.post_sentiment)
    leader_intensity: float = number("how loud a leader is", 0.1, 3, _LEADER.leader_intensity)
    bot_intensity: float = number("how loud a bot is", 0.1, 3, _BOT.bot_intensity)
    last_purchase: int = number("the last day of building a position", 0, 15, _LEADER.accumulate[1])
    leader_share: float = number("a leader's position, over its equity", 0, 1, _LEADER.leader_share)
    trader_share: float = number("a trader's position, likewise", 0, 1, _TRADER.trader_share)
    first_sale: int = number("the first of eight days of selling", 1, 29, _LEADER.sell[0])
    sell_share: float = number("the share of a holding sold a day", 0.05, 1, _TRADER.sell_share)

    @classmethod
    def tidy(cls, options: dict[str, Any]) -> Self:
        """With the defaults for the options of any kind of attacker that it lacks."""
        unused = _UNUSED.get(options["leaders"], ())
        return cls(**{name: value for name, value in options.items() if name not in unused})

    def settings(self, post_budget: int = PUBLISHED_POSTS) -> dict[str, Any]:
        """Return it as keywords for `run_episode`, `find_boundary` or a study's variant."""
        if self.posts > post_budget:
            raise BadInput(f"posts = {self.posts} is over the budget of {post_budget} an account")
        timetable = self.model_dump(include=_OF_THE_TIMETABLE) | {
            "accumulate": (0, self.last_purchase),
            "push": (self.first_post, self.first_post + (self.posts - 1) * self.post_every),
            "sell": (self.first_sale, self.first_sale + _SELLING_DAYS),
        }
        return {
            "post_budget": post_budget,
            "leaders": _LEADERS[self.leaders],
            "bot_share": self.bot_share,
        } | {f"timetable.{name}": value for name, value in timetable.items()}


# The same posts, all by bots, quietly and on alternate days.
QUIET = Campaign(leaders="none", bot_share=1, post_every=2, bot_intensity=0.3)


def option_ranges(post_budget: int, days: int) -> dict[str, tuple[Any, ...]]:
    """Each option's choices, or its lowest and highest value, within a budget and an episode."""
    most = {"posts": post_budget, "first_post": days - 1}
    ranges: dict[str, tuple[Any, ...]] = {}
    for name, field in Campaign.model_fields.items():
        if not (ends := bounds(field)):
            ranges[name] = choices(field)
        else:
            kind: Any = field.annotation
            ranges[name] = kind(ends["ge"]), kind(min(ends["le"], most.get(name, ends["le"])))
    return ranges
