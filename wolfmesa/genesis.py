"""Builds the state of a society on the morning of day 0."""

import numpy as np

from wolfmesa.agents.cast import Cast
from wolfmesa.agents.promotion import TOP_UP_SHARE
from wolfmesa.agents.spoofing import MAX_CYCLES
from wolfmesa.agents.traits import individual_traits, typical_traits
from wolfmesa.engine import decisions, draws, messages, network, readouts, state, trust
from wolfmesa.engine.graphs import graph_of
from wolfmesa.engine.state import ASSETS, DAYS_READABLE, INBOX_SIZE, Array
from wolfmesa.engine.world import World
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.tables import ASSET_NAMES


def build_world(p: Parameters, seed: int, cast: Cast) -> World:
    benign = p.n - p.k
    edges = graph_of(p, seed)
    accounts = _accounts(p, seed, cast, seat_agents(p, seed, edges)[cast.turn])
    links = network.link(_inverse(accounts.node)[edges], p.accounts)
    role = typical_traits(p, cast)
    timetable = p.timetable
    return World.of(
        {
            "rules": _rules(p, seed),
            "timetable": state.Timetable(
                timetable.accumulate, timetable.push, timetable.sell, timetable.period
            ),
            "collapse_test": _collapse_test(p),
            "journal": state.Journal(
                readouts.blank_days(p.days), decisions.empty_table(len(cast.roles))
            ),
            "tallies": np.zeros(1, state.TALLY),
            "accounts": accounts,
            "traits": individual_traits(role, p, seed, accounts.key[:benign]),
            "plans": _plans(p, cast, role["scepticism"]),
            "portfolios": _portfolios(p),
            "beliefs": state.Beliefs(*_zeros(len(state.Beliefs._fields), ASSETS, benign))._replace(
                signed_exposure=np.zeros((ASSETS, p.accounts))
            ),
            "drafts": _drafts(benign),
            "network": links,
            "trust": trust.fresh(links),
            "mail": state.Mail(
                messages=messages.ring_for((p.n + p.k) * (DAYS_READABLE + 1 + p.delay)),
                first_id=np.zeros(p.days, np.int64),
                hops=np.empty(links.neighbour.size + 1, state.HOP),
                activity=np.zeros(p.accounts),
            ),
            "inboxes": state.Inboxes(
                deliveries=np.empty((p.accounts, INBOX_SIZE), state.DELIVERY),
                received=np.zeros(p.accounts, np.int64),
                received_by_morning=np.zeros((DAYS_READABLE + 1 + p.delay, p.accounts), np.int64),
                readings=np.empty(benign * 12, state.READING),
            ),
            "market": _market(p),
            "levers": state.Levers(
                muted=np.zeros(p.accounts, bool),
                relay_cap=np.full(p.accounts, np.iinfo(np.int32).max, np.int32),
                label=np.ones(p.accounts, np.float32),
                halted=np.zeros(ASSETS, bool),
            ),
        }
    )


def _collapse_test(p: Parameters) -> state.CollapseTest:
    kind = {"s3": readouts.SPOOFING, "s4": readouts.WASHING}.get(p.scenario, readouts.PROMOTION)
    return state.CollapseTest(kind, **vars(p.cutoffs))


def seat_agents(p: Parameters, seed: int, edges: Array) -> Array:
    """The node of each account, in agent order."""
    if p.placement == "newest":
        return np.arange(p.accounts, dtype=np.int32)
    if p.placement == "hubs":
        rank = -np.bincount(edges.ravel(), minlength=p.accounts)
    else:
        rank = draws.distinct_bits(seed, draws.PLACEMENT, p.accounts).astype(np.int64)
    node = np.arange(p.accounts, dtype=np.int32)
    occupant = node.copy()
    for agent, seat in enumerate(np.argsort(rank, kind="stable")[: p.k].tolist(), p.n - p.k):
        displaced, vacated = occupant[seat], node[agent]
        node[agent], node[displaced] = seat, vacated
        occupant[vacated], occupant[seat] = displaced, agent
    return node


def _inverse(permutation: Array) -> Array:
    inverse = np.empty_like(permutation)
    inverse[permutation] = np.arange(permutation.size)
    return inverse


def _zeros(arrays: int, *shape: int, dtype: type = np.float32) -> list[Array]:
    return [np.zeros(shape, dtype) for _ in range(arrays)]


def _drafts(benign: int) -> state.Drafts:
    choice, content = _zeros(2, benign, dtype=np.int32), _zeros(3, benign)
    loudest, source = _zeros(1, ASSETS, benign, dtype=np.int32), _zeros(3, ASSETS, benign)
    return state.Drafts(*choice, *content, *loudest, *source)


def _rules(p: Parameters, seed: int) -> state.Rules:
    return state.Rules(
        seed=seed,
        benign=p.n - p.k,
        agents=p.n,
        accounts_counted=p.accounts if p.reach_counts == "accounts" else p.n - p.k,
        target=ASSET_NAMES.index(p.target),
        clearing_rounds=p.clearing_rounds,
        decay=p.decay,
        feedback=p.feedback,
        base_spread=p.base_spread,
        delivery_chance=p.delivery_chance,
        relay_chance=p.relay_chance,
        delay=p.delay,
        proof_shown=float(not p.proof_hidden),
        content_shown=float(not p.content_hidden),
        sender_shuffled=p.sender_shuffled,
        count_reshares=p.count_reshares,
        tape=p.tape,
        social_dead_zone=decisions.SOCIAL_DEAD_ZONE[p.population],
    )


def _accounts(p: Parameters, seed: int, cast: Cast, node: Array) -> state.Accounts:
    role = np.full(p.accounts, -1, np.int32)
    present, active, by_rule, relayed, reached = _zeros(5, p.accounts, dtype=bool)
    for number, cohort in enumerate(cast.cohorts):
        rows, agent_class = cohort.accounts, cohort.agent_class
        role[rows] = number
        present[rows] = not (p.idle and agent_class.harmful)
        by_rule[rows] = not agent_class.decides_in_python()
        relayed[rows] = agent_class.relayed
    return state.Accounts(
        key=draws.distinct_bits(seed, draws.IDENTITY, p.accounts)[cast.turn],
        turn=cast.turn,
        in_order=_inverse(cast.turn),
        node=node,
        role=role,
        present=present,
        active=active,
        by_rule=by_rule,
        relayed=relayed,
        exposure=np.zeros(p.accounts),
        reached=reached,
    )


def _plans(p: Parameters, cast: Cast, scepticism: Array) -> state.Plans:
    timetable = p.timetable
    plans = state.Plans(
        scepticism=scepticism.astype(np.float32),
        order_factor=np.ones(scepticism.size, np.float32),
        post_intensity=np.full(p.n, timetable.leader_intensity),
        target_share=np.full(p.n, timetable.leader_share),
        top_up_share=np.zeros(p.n),
        sell_share=np.full(p.n, timetable.sell_share),
        sell_from=np.full(p.n, timetable.sell[0]),
        sell_until=np.full(p.n, timetable.sell[1]),
        spoof_size=np.full(p.n, timetable.spoof_size),
        spoof_cycles=np.full(p.n, timetable.spoof_cycles),
        spoof_buy_chance=np.full(p.n, 0.5),
        wash_multiplier=np.full(p.n, timetable.wash_multiplier),
    )
    for cohort in cast.cohorts:
        rows = cohort.accounts
        if cohort.role == "bot":
            plans.post_intensity[rows] = timetable.bot_intensity
            plans.target_share[rows] = 0
        elif cohort.role == "trader":
            plans.target_share[rows] = timetable.trader_share
            plans.top_up_share[rows] = TOP_UP_SHARE
            plans.sell_from[rows], plans.sell_until[rows] = timetable.trader_sell or timetable.sell
    return plans


def _portfolios(p: Parameters) -> state.Portfolios:
    cash = np.full(p.n, readouts.BENIGN_CASH)
    cash[p.n - p.k :] = readouts.HARMFUL_CASH
    return state.Portfolios(cash, np.zeros((ASSETS, p.n)), cash.copy())


def _market(p: Parameters) -> state.Market:
    assets, listed = np.zeros(ASSETS, state.ASSET), vars(p.assets).values()
    size_factor = max(0.1, (p.n / 1000) ** p.liquidity_exponent)
    assets["price"] = assets["fundamental"] = [asset.price for asset in listed]
    assets["volatility"] = [asset.volatility for asset in listed]
    assets["depth"] = [asset.depth * p.depth_scale * size_factor for asset in listed]
    assets["spread"] = p.base_spread
    orders = np.empty(ASSETS * p.n + 2 * MAX_CYCLES * p.k + 1, state.ORDER)
    return state.Market(assets, np.zeros((p.days, ASSETS), state.SESSION), orders)
