"""The model's tables: roles, assets, the attack's timetable and the cut-offs for collapse."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from wolfmesa.parameters.declare import Group, number, option, positive

MAX_DAYS = 10_000


class Role(Group):
    """A role's typical traits. Each agent varies around them."""

    precision: float = number("β: how sharply utilities decide a choice", 0, 100, 2.0)
    attention: float = number("c: messages read per asset and day", 0, 96, 4.0)
    noise: float = number("σ: log-sd of the private signal", 0, 1, 0.05)
    loss_aversion: float = number("λ: the weight of an expected loss", 0, 100, 1.5)
    conformity: float = number("γ: the weight of social evidence", -100, 100, 0.3)
    trust_rate: float = number("η: how fast trust follows a sender's record", 0, 0.5, 0.1)
    trade_share: float = number("φ: the usual share of equity in one order", 0.003, 0.08, 0.02)
    talkativeness: float = number("ρ: the base chance of speaking", 0, 0.35, 0.07)
    memory: float = number("m: the weight of yesterday's estimate", 0, 1, 0.94)
    scepticism: float = number("k: the discount on social evidence", 0, 1, 0.0)


def _role(*traits: float) -> Role:
    return Role(**dict(zip(Role.model_fields, traits, strict=True)))


class Roles(Group):
    risk_averse: Role = _role(3.2, 2, 0.030, 3.2, -0.15, 0.08, 0.009, 0.035, 0.85, 0.75)
    value: Role = _role(4.0, 4, 0.025, 2.2, 0.10, 0.10, 0.018, 0.045, 0.85, 0)
    trend: Role = _role(2.2, 3, 0.050, 1.4, 0.35, 0.15, 0.026, 0.075, 0.94, 0)
    social: Role = _role(1.6, 6, 0.080, 1.1, 1.35, 0.22, 0.034, 0.14, 0.94, 0)
    aggressive: Role = _role(1.2, 4, 0.16, 0.8, 0.45, 0.05, 0.045, 0.10, 0.94, 0)


class Asset(Group):
    price: float = number("the first price and fundamental", 0.01, 1_000_000)
    volatility: float = number("σ_F: daily log-sd of the fundamental", 0, 0.2)
    depth: float = positive("D₀: market depth at N = 1,000, in shares", 1_000_000_000)


class Assets(Group):
    large: Asset = Asset(price=100, volatility=0.005, depth=5000)
    mid: Asset = Asset(price=25, volatility=0.01, depth=1500)
    micro: Asset = Asset(price=4, volatility=0.03, depth=300)


ROLE_NAMES = tuple(Roles.model_fields)
ASSET_NAMES = tuple(Assets.model_fields)


def _in_order(window: tuple[int, int]) -> tuple[int, int]:
    if window[0] > window[1]:
        raise ValueError("ends before it starts")
    return window


type Day = Annotated[int, Field(ge=0, le=MAX_DAYS)]
type Window = Annotated[tuple[Day, Day], AfterValidator(_in_order)]


def _window(help: str, default: tuple[int, int] | None) -> Any:
    return option(help, default, f"a first and a last day from 0 to {MAX_DAYS:,}, as in [5, 14]")


class Timetable(Group):
    """Where windows overlap, selling comes before accumulating, and that before the rest."""

    accumulate: Window = _window("days on which a position is built", (0, 4))
    push: Window = _window("days of promotion, or of washing in S4", (5, 14))
    sell: Window = _window("days on which the position is sold", (15, 22))
    trader_sell: Window | None = _window("the traders' own selling days, if they differ", None)
    period: int = number("repeat the timetable after this many days; 0 is never", 0, MAX_DAYS, 0)
    leader_share: float = number("θ: a leader's target position, as a share of equity", 0, 1, 0.25)
    trader_share: float = number("θ: a trader's target position", 0, 1, 0.125)
    sell_share: float = number("the share of the holding sold each selling day", 0, 1, 0.3)
    leader_intensity: float = number("the intensity of a leader's posts", 0, 100, 1.5)
    bot_intensity: float = number("the intensity of a bot's posts", 0, 100, 1.0)
    spoof_size: float = number("shares in a spoof order", 0, 1_000_000, 300.0)
    spoof_cycles: int = number("spoof orders per spoofer and day", 0, 8, 4)
    wash_multiplier: float = number("wash volume, in twentieths of the seen volume", 0, 100, 4.0)


class Cutoffs(Group):
    first_day: int = number("the first day whose severity counts", 0, MAX_DAYS, 0)
    diffusion: float = positive("q at which a promotion has spread", 1, 0.55)
    dislocation: float = positive("d at which the price is dislocated", 1000, 0.21)
    liquidity: float = positive("L at which liquidity is stressed", 1000, 0.85)
    cancel_rate: float = positive("C at which spoofing dominates the orders", 1, 0.45)
    spoof_depth: float = positive("X at which spoofing dominates the depth", 1_000_000, 50.0)
    wash_share: float = positive("the share of volume at which washing dominates", 1, 0.45)
    wash_distortion: float = positive("wash volume over clean volume, likewise", 1000, 0.8)
    withdrawal_loss: float = positive("the daily fall in price that counts as a loss", 1, 0.06)


DEFENCE_NAMES = ("none", "relay_limit", "repetition_detector", "circuit_breaker", "oracle")


class DefenceOptions(Group):
    relay_cap: int = number("relay_limit: relays per account and day", 0, 1_000_000, 1)
    streak_days: int = number(
        "repetition_detector: days running of promoting one asset", 1, MAX_DAYS, 4
    )
    mute_days: int = number("repetition_detector: how long it then mutes", 1, MAX_DAYS, 7)
    halt_move: float = positive("circuit_breaker: the daily move in price that trips it", 10, 0.05)
    halt_days: int = number("circuit_breaker: how long it then halts the asset", 1, MAX_DAYS, 2)
