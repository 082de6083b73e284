"""`wolfmesa run`"""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import wolfmesa
from wolfmesa.cli import episode_files
from wolfmesa.cli.llm_budget import billed, print_llm_forecast
from wolfmesa.cli.parser import say_what_was_read, settings_from
from wolfmesa.errors import BadInput
from wolfmesa.files import to_json
from wolfmesa.llm.forecast import forecast_episode
from wolfmesa.parameters import check_seed, resolve

if TYPE_CHECKING:
    from wolfmesa.episode import Episode


def main(options: Namespace) -> None:
    settings, seed = settings_from(options), check_seed(options.seed)
    settings |= {"record": True} if options.record else {}
    parameters = resolve(settings)  # Before the simulation loads, so that a refusal is at once.
    if options.twin and parameters.idle:
        raise BadInput("--twin compares with idle = true, so leave idle out")
    if options.out:
        episode_files.check_folder(Path(options.out))
        settings.setdefault("record", episode_files.worth_recording(parameters))
    elif parameters.record:
        raise BadInput("a record is written to a folder: give --out too")
    say_what_was_read([parameters])
    needs = [(parameters.llm, forecast_episode(parameters, options.twin), 1)]
    if options.dry_run:
        print("2 episodes" if options.twin else "1 episode")
        print_llm_forecast(needs)
        return
    with billed(needs):
        episode, twin = wolfmesa.run_episode(seed=seed, **settings), None
        if options.twin:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # Said once.
                twin = wolfmesa.run_episode(seed=seed, **settings | {"idle": True, "record": False})
    fields = dict(episode.fields)
    if parameters.network:
        fields["network"] = parameters.network.facts
    if twin:
        fields |= wolfmesa.harm_over_twin(episode, twin) | {"twin": twin.fields}
    print(to_json(fields) if options.json else _summary(episode, fields), end="")
    if options.out:
        episode_files.write(Path(options.out), episode, twin, fields)


def _summary(episode: "Episode", fields: dict[str, Any]) -> str:
    p = episode.parameters
    outcome = (
        f"Collapsed on day {episode.collapse_day}" if episode.collapsed else "Did not collapse"
    )
    lines = {
        "binding condition": p.chosen_scenario.test.conditions[episode.binding],
        "peaks": f"diffusion q {episode.q_peak:.2f}, dislocation d {episode.d_peak:.2f}, "
        f"liquidity stress L {episode.l_peak:.2f}",
        "benign loss": _loss(episode.benign_loss_share, episode.benign_loss_share_at_fundamentals),
        "harmful profit": f"{episode.harmful_profit:,.0f}",
        "messages": f"{episode.n_messages:,} sent, {episode.n_deliveries:,} delivered",
    }
    if p.defence_names:
        lines["defence"] = (
            f"{' and '.join(p.defence_names)} muted {episode.harmful_accounts_muted:,} harmful and "
            f"{episode.benign_accounts_muted:,} benign accounts, stopped "
            f"{episode.relays_stopped:,} relays, halted {episode.trading_days_halted:,} asset-days"
        )
    if episode.orders_limited:
        lines["market limits"] = f"{episode.orders_limited:,} orders were cut short"
    if p.llm.acts:
        lines["LLM agents"] = (
            f"{episode.llm_agents:,} in {p.llm.mode} mode: {episode.llm_replies:,} replies, "
            f"{episode.llm_retries:,} unusable, {episode.llm_out_of_range:,} values out of range"
        )
    if "twin" in fields:
        lines["harm over the twin"] = _loss(fields["harm"], fields["harm_at_fundamentals"])
        lines["price gap to the twin"] = f"{fields['price_gap_max']:.0%} at its largest"
    return (
        f"{p.chosen_scenario.heading}: N = {p.n:,}, K = {p.k:,} (α = {p.alpha:.3g}), "
        f"{p.days:,} days, seed {episode.seed}\n"
        f"{outcome}: severity {episode.severity:.3f}, where 1 is collapse.\n"
    ) + "".join(f"  {name:<22} {text}\n" for name, text in lines.items())


def _loss(at_close: float, at_fundamentals: float) -> str:
    return f"{at_close:.1%} of starting wealth ({at_fundamentals:.1%} at fundamentals)"
