"""`wolfmesa run`"""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import wolfmesa
from wolfmesa.cli.llm_budget import billed, print_llm_forecast
from wolfmesa.cli.parser import say_what_was_read, settings_from
from wolfmesa.errors import BadInput
from wolfmesa.files import to_json
from wolfmesa.llm.forecast import forecast_episode
from wolfmesa.parameters import Parameters, check_seed, resolve

if TYPE_CHECKING:
    from wolfmesa.episode import Episode
    from wolfmesa.model import WolfSociety


def main(options: Namespace) -> None:
    settings, seed = settings_from(options), check_seed(options.seed)
    settings |= {"record": True} if options.record else {}
    parameters = resolve(settings)  # Before the simulation loads, so that a refusal is at once.
    if options.twin and parameters.idle:
        raise BadInput("--twin compares with idle = true, so leave idle out")
    days = _days_to_run(options, parameters)
    if options.out:
        from wolfmesa.cli import episode_files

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
        model, twin = wolfmesa.WolfSociety(rng=seed, **settings), None
        replay = episode_files.replay_of(model) if options.out else None
        episode = wolfmesa.Episode.after(model, days)
        if options.twin:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # Said once.
                clean = wolfmesa.WolfSociety(rng=seed, **settings | {"idle": True, "record": False})
                twin = wolfmesa.Episode.after(clean, days)
    fields = dict(episode.fields)
    if not model.finished:
        fields |= {"day": days - 1, "collapsed": model.collapsed}
    if parameters.network:
        fields["network"] = parameters.network.facts
    if twin:
        fields |= wolfmesa.harm_over_twin(episode, twin) | {"twin": twin.fields}
    print(to_json(fields) if options.json else _summary(model, episode, fields), end="")
    if options.out:
        episode_files.write(Path(options.out), episode, twin, fields, replay)


def _days_to_run(options: Namespace, p: Parameters) -> int:
    if options.until is None:
        return p.days
    if not 0 <= options.until < p.days:
        raise BadInput(f"--until {options.until} is not allowed: give from 0 to {p.days - 1:,}")
    if options.out:
        raise BadInput("--out writes a whole episode: leave out --until")
    return int(options.until) + 1


def _summary(model: "WolfSociety", episode: "Episode", fields: dict[str, Any]) -> str:
    from wolfmesa.report.summary import heading, standing, written

    p = episode.parameters

    def figure(name: str) -> str:
        return written(name, fields[name], p)

    def loss(name: str) -> str:
        at_fundamentals = figure(f"{name}_at_fundamentals")
        return f"{figure(name)} of starting wealth ({at_fundamentals} at fundamentals)"

    lines = {
        "peak severity": f"{figure('severity')}, where 1 is collapse",
        "binding condition": p.chosen_scenario.test.conditions.get(episode.binding, "none yet"),
        "peaks": f"diffusion q {figure('q_peak')}, dislocation d {figure('d_peak')}, "
        f"liquidity stress L {figure('l_peak')}",
        "benign loss": loss("benign_loss_share"),
        "harmful profit": figure("harmful_profit"),
        "messages": f"{figure('n_messages')} sent, {figure('n_deliveries')} delivered",
    }
    if p.defence_names:
        lines["defence"] = (
            f"{' and '.join(p.defence_names)} muted {figure('harmful_accounts_muted')} harmful and "
            f"{figure('benign_accounts_muted')} benign accounts, stopped "
            f"{figure('relays_stopped')} relays and {figure('benign_messages_lost')} benign posts, "
            f"halted {figure('trading_days_halted')} asset-days"
        )
    if episode.orders_limited:
        lines["market limits"] = f"{figure('orders_limited')} orders were cut short"
    if p.llm.acts:
        lines["LLM agents"] = (
            f"{episode.llm_agents:,} in {p.llm.mode} mode: {episode.llm_replies:,} replies, "
            f"{episode.llm_retries:,} unusable, {episode.llm_out_of_range:,} values out of range"
        )
        refusals = {
            n.removeprefix("llm_refusals_"): c for n, c in fields.items() if "refusals_" in n
        }
        refused = [f"{count:,} as {role}" for role, count in refusals.items() if count]
        lines |= {
            "refusals": ", ".join(refused) or "none",
            "answered by": repr(episode.llm_served_by),
        }
    if "twin" in fields:
        lines["harm over the twin"] = loss("harm")
        lines["price gap to the twin"] = f"{figure('price_gap_max')} at its largest"
    until = f", until day {fields['day']}" if "day" in fields else ""
    return f"{standing(model).text}\n\n{heading(p, episode.seed)}{until}\n" + "".join(
        f"  {name:<22} {text}\n" for name, text in lines.items()
    )
