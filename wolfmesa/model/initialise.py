"""Builds the state of a society on the morning of day 0."""

import numpy as np

from wolfmesa.agents.population import Population
from wolfmesa.agents.spoofing import MAX_CYCLES
from wolfmesa.agents.traits import individual_traits
from wolfmesa.engine import decisions, draws, market, messages, network, readouts, state, trust
from wolfmesa.engine.graphs import arcs_of, graph_of
from wolfmesa.engine.kernel_parameters import pack
from wolfmesa.engine.placement import nodes_in_agent_order
from wolfmesa.engine.rewiring import with_arcs
from wolfmesa.engine.state import ASSETS, Array
from wolfmesa.engine.world import World
from wolfmesa.model.seats import seats_of
from wolfmesa.parameters import Parameters

_READINGS_EACH = 24  # Room to begin with. It grows when it must.
_PLAN_TYPES = dict.fromkeys(("scepticism", "order_factor"), np.float32) | dict.fromkeys(
    ("sell_from", "sell_until", "spoof_cycles"), np.int64
)


def build_world(p: Parameters, seed: int, population: Population) -> World:
    edges = graph_of(p, seed)
    nodes = nodes_in_agent_order(p.accounts, p.benign, seats_of(p, seed, edges))
    accounts = _accounts(p, seed, population, nodes[population.turn])
    links = network.link(accounts.row_of[edges], p.accounts)
    roles = len(population.roles)
    ring = messages.ring_for((p.n + int(accounts.relayed.sum())) * p.days_kept)
    world = World(
        {
            "seed": seed,
            "parameters": pack(Parameters, p),
            "history": state.History(readouts.blank_days(p.days), decisions.empty_table(roles)),
            "tallies": np.zeros(1, state.TALLY),
            "accounts": accounts,
            "traits": first_traits(p, seed, population, accounts.key),
            "plans": first_plans(p, population),
            "portfolios": _portfolios(p),
            "beliefs": _beliefs(p),
            "drafts": _drafts(p),
            "network": links,
            "trust": trust.fresh(links, p.first_trust),
            "mail": state.Mail(
                messages=ring,
                first_id=np.zeros(p.days, np.int64),
                hops=np.empty(links.neighbour.size + 1, state.HOP),
                activity=np.zeros(p.accounts),
            ),
            "inboxes": state.Inboxes(
                deliveries=np.empty((p.accounts, p.inbox_size), state.DELIVERY),
                next_slot=np.zeros(p.accounts, np.uint16),
                received=np.zeros(p.accounts, np.int64),
                received_by_morning=np.zeros((p.days_kept, p.accounts), np.int64),
                readings=np.empty(p.benign * _READINGS_EACH, state.READING),
            ),
            "market": _market(p),
            "fills": np.empty((market.MAX_ROUNDS, ASSETS, 2)),
            "restrictions": state.no_restrictions(p.accounts),
            "scratch": messages.scratch_for(p.accounts, ring),
        }
    )
    if p.mutual_and_unweighted:
        return world
    return with_arcs(world, arcs_of(p, edges).renumbered(accounts.row_of))


def _inverse(permutation: Array) -> Array:
    inverse = np.empty_like(permutation)
    inverse[permutation] = np.arange(permutation.size)
    return inverse


def _zeros(arrays: int, *shape: int, dtype: type = np.float32) -> list[Array]:
    return [np.zeros(shape, dtype) for _ in range(arrays)]


def _beliefs(p: Parameters) -> state.Beliefs:
    return state.Beliefs._make(
        [*_zeros(6, ASSETS, p.benign), np.zeros((ASSETS, p.benign)), np.zeros((ASSETS, p.accounts))]
    )


def _drafts(p: Parameters) -> state.Drafts:
    choice, content = _zeros(2, p.n, dtype=np.int32), _zeros(3, p.n)
    loudest, source = _zeros(1, ASSETS, p.benign, dtype=np.int32), _zeros(3, ASSETS, p.benign)
    return state.Drafts(*choice, *content, *loudest, *source)


def _accounts(p: Parameters, seed: int, population: Population, node: Array) -> state.Accounts:
    # A row for each cohort, and a last one for the silent accounts.
    sizes = [*(cohort.size for cohort in population.cohorts), p.silent_accounts]
    facts = [
        (not (p.idle and kind.harmful), not method, kind.relayed, kind.sells_short)
        for _, kind, _, method, _, _ in population.cohorts
    ]
    present, by_rule, relayed, sells_short = np.array([*facts, (0,) * 4], bool).T.repeat(sizes, 1)
    role = np.array([*range(len(facts)), -1], np.int32).repeat(sizes)
    active, reached = _zeros(2, p.accounts, dtype=bool)
    return state.Accounts(
        key=draws.distinct_bits(seed, draws.IDENTITY, p.accounts)[population.turn],
        turn=population.turn,
        in_order=_inverse(population.turn),
        node=node,
        row_of=_inverse(node),
        role=role,
        present=present,
        active=active,
        by_rule=by_rule,
        relayed=relayed,
        sells_short=sells_short,
        exposure=np.zeros(p.accounts),
        reached=reached,
        reached_day=np.full(p.accounts, -1, np.int16),
    )


def first_traits(p: Parameters, seed: int, population: Population, keys: Array) -> state.Traits:
    roles = ((each.options, each.first, each.end) for each in population.benign if each.size)
    return individual_traits(roles, p, seed, keys[: p.benign])


def first_plans(p: Parameters, population: Population) -> state.Plans:
    plans = {name: np.zeros(p.n, _PLAN_TYPES.get(name, float)) for name in state.Plans._fields}
    for cohort in population.cohorts:
        for name, value in cohort.agent_class.first_plan(cohort.options).items():
            plans[name][cohort.rows] = value
    return state.Plans(**plans)


def _portfolios(p: Parameters) -> state.Portfolios:
    cash = np.repeat([p.benign_cash, p.harmful_cash], [p.benign, p.k])
    holdings, closable = _zeros(2, ASSETS, p.n, dtype=float)
    return state.Portfolios(cash, holdings, cash.copy(), cash.copy(), closable, np.zeros(p.n))


def _market(p: Parameters) -> state.Market:
    assets, prices = np.zeros(ASSETS, state.ASSET), [each.price for each in vars(p.assets).values()]
    assets["first_price"] = assets["price"] = assets["fundamental"] = prices
    market.set_terms(assets, p.n, 0.0, p)
    orders = np.empty(ASSETS * p.n + 2 * MAX_CYCLES * p.k + 1, state.ORDER)
    return state.Market(assets, np.zeros((p.days, ASSETS), state.SESSION), orders)
