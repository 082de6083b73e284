"""The commands and their options."""

import argparse
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

from wolfmesa import __version__
from wolfmesa.cli.llm_options import add_llm_options, llm_settings
from wolfmesa.errors import BadInput
from wolfmesa.scenarios.titles import DEFAULT_SCENARIO, LISTED
from wolfmesa.text_values import value_of

if TYPE_CHECKING:
    from wolfmesa.parameters import Parameters

SHORTCUTS = {
    "scenario": f"{LISTED} ({DEFAULT_SCENARIO})",
    "n": "the number of agents (1000)",
    "alpha": "the harmful share (0.03)",
    "k": "the number of harmful agents, instead of --alpha",
    "network": "a file with your own network: a table, GraphML, GEXF, GML, JSON, Pajek, …",
    "columns": "that table's source, target and any weight, by number or heading, as in 2,3",
    "attackers": "a file of your network's harmful accounts: an id a line, and optionally a kind",
    "model": "another society: cascade, naming_game, or your own Mesa model, as in my_file:MyModel",
    "criterion": "what counts as a collapse, as in 'harm > 0.01' or my_file:my_function",
}


class Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        super().__init__(allow_abbrev=False, **keywords)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def add_settings(command: argparse.ArgumentParser, *shortcuts: str, **helps: str) -> None:
    for name in (*shortcuts, *["columns"] * ("network" in shortcuts)):
        words = {"nargs": "+"} if name == "columns" else dict[str, Any]()
        command.add_argument(f"--{name}", help=(SHORTCUTS | helps)[name], **words)
    command.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE",
        help="any parameter that `wolfmesa parameters` lists; repeat it for more",
    )  # fmt: skip


def add_workers(command: argparse.ArgumentParser, cluster: bool = True) -> None:
    command.add_argument("--workers", type=int, help="worker processes (one per core)")
    if cluster:
        command.add_argument(
            "--scheduler", metavar="ADDRESS", help="run on this Dask scheduler instead"
        )


def add_study_options(
    command: argparse.ArgumentParser, folder: str, seeds: str = "100; with LLM agents, 12"
) -> None:
    command.add_argument("--out", metavar="DIR", help=f"the results folder ({folder})")
    command.add_argument("--seeds", type=int, metavar="N", help=f"seeds per cell ({seeds})")
    command.add_argument(
        "--dry-run", action="store_true", help="only estimate episodes, time and any LLM bill"
    )
    add_workers(command)


def build_parser() -> Parser:
    parser = Parser(
        prog="wolfmesa",
        description="How many harmful agents does it take to bring down a society of traders?",
        epilog="Start with: wolfmesa study scaling",
    )
    parser.add_argument("--version", action="version", version=f"wolfmesa {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, help: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=help, description=f"{help[0].upper()}{help[1:]}.")

    run = command("run", "run one episode")
    add_settings(run, "scenario", "n", "alpha", "k", "network", "attackers")
    run.add_argument("--seed", type=int, default=1, help="the random seed (1)")
    run.add_argument("--twin", action="store_true", help="also give the harm over the clean twin")
    run.add_argument("--until", type=int, metavar="DAY", help="give the figures as of this day")
    run.add_argument("--json", action="store_true", help="print every field as JSON")
    run.add_argument("--out", metavar="DIR", help="write tables, a plot and a replay here")
    run.add_argument(
        "--record", action="store_true", help="write every message and order, however many"
    )
    run.add_argument("--dry-run", action="store_true", help="only estimate the LLM bill")

    study = command("study", "run a study, or resume it, and write its report")
    study.add_argument(
        "study", metavar="NAME|FILE.toml|DIR",
        help="scaling, fixed-count, liquidity, interventions, roles, scenarios, channels, null, "
        "audit, harm, large-n, defences, domains, controllers, backbones, your own file, or a "
        "results folder to go on with",
    )  # fmt: skip
    add_study_options(study, "results/NAME")
    add_settings(study, "network", "attackers", "model", "criterion")

    reproduce = command("reproduce", "run every all-rule study of the paper, into one report")
    add_study_options(reproduce, "results/reproduce")

    grid = command("grid", "run a grid of N, α or K, and seeds, to a results folder and a CSV")
    grid.add_argument("--n", dest="sizes", nargs="+", metavar="N", help="society sizes")
    grid.add_argument("--alpha", dest="shares", nargs="+", metavar="A", help="harmful shares")
    grid.add_argument("--k", dest="counts", nargs="+", metavar="K", help="or harmful counts")
    add_study_options(grid, "results/grid")
    add_settings(grid, "scenario", "network", "attackers", "model", "criterion")
    for each in (study, grid):
        each.add_argument(
            "--refine", action="store_true", help="add cells where the grid is too coarse or short"
        )
        each.add_argument("--max-alpha", type=float, help="the largest share to add or try (0.25)")

    boundary = command("boundary", "find the critical share α_c of one setting, with no grid")
    add_settings(boundary, "scenario", "n", "network", "model", "criterion")
    boundary.add_argument(
        "--precision", type=float, default=0.05, help="half the interval, over α_c (0.05)"
    )
    boundary.add_argument("--max-episodes", type=int, help="stop after this many (3000)")
    boundary.add_argument("--max-alpha", type=float, help="the largest share to try (0.25)")
    boundary.add_argument("--seed", type=int, default=1, help="the first seed (1)")
    boundary.add_argument("--json", action="store_true", help="print the result as JSON")
    boundary.add_argument("--dry-run", action="store_true", help="only estimate the LLM bill")
    add_workers(boundary)

    sensitivity = command("sensitivity", "find which parameters an outcome depends on")
    sensitivity.add_argument(
        "--vary", nargs="+", action="extend", default=[], metavar="NAME=LOW:HIGH",
        help="the parameters and their ranges (every constant, up and down by a fifth)",
    )  # fmt: skip
    sensitivity.add_argument(
        "--outcome", action="append", metavar="FIELD",
        help="a field, or a comparison such as 'harm > 0.01'; repeat it for more (severity)",
    )  # fmt: skip
    sensitivity.add_argument(
        "--method", choices=["morris", "sobol"], default="morris",
        help="a quick screen of many parameters, or shares of the variance for a few (morris)",
    )  # fmt: skip
    sensitivity.add_argument("--samples", type=int, help="trajectories (10), or base samples (256)")
    add_study_options(sensitivity, "results/sensitivity", seeds="1")
    add_settings(
        sensitivity, "scenario", "n", "alpha", "k", "network", "attackers", "model", "criterion"
    )

    accounts = command("accounts", "rank whom to watch and whom to protect, and check that advice")
    add_settings(accounts, "network", "attackers", "scenario")
    accounts.add_argument("--top", type=int, help="how many to protect in the check (1 in 100)")
    accounts.add_argument(
        "--precision", type=float, default=0.05, help="of the check's boundaries (0.05)"
    )
    accounts.add_argument("--out", metavar="DIR", help="the results folder (results/accounts)")
    accounts.set_defaults(dry_run=False)
    add_workers(accounts)

    arena = command("arena", "score defences against the attacks that are tuned to beat them")
    arena.add_argument(
        "--defence", dest="defences", action="append", metavar="D",
        help="a built-in name, my_file:MyDefence, or a stack such as learned+circuit_breaker; "
        "repeat it for more (relay_limit, repetition_detector, circuit_breaker and learned)",
    )  # fmt: skip
    arena.add_argument(
        "--attack", dest="attacks", action="append", metavar="A",
        help="also score this attack of your own, as in my_file:MyAttack; repeat it for more",
    )  # fmt: skip
    arena.add_argument(
        "--goal", dest="goals", action="append", choices=["reach", "harm"],
        help="what attacks are tuned for (both)",
    )  # fmt: skip
    arena.add_argument("--trials", type=int, help="the optimiser's, for each defence and goal (56)")
    arena.add_argument(
        "--false-positives", type=float, metavar="SHARE",
        help="the share of benign senders that the learned defence may mute (0.01)",
    )  # fmt: skip
    add_study_options(arena, "results/arena", seeds="40")
    add_settings(arena, "n", "network", n="the number of agents (500)")

    table = command("labelled-table", "export what a defence sees, with who is harmful")
    table.add_argument("file", metavar="FILE.csv", help="a new file")
    table.add_argument("--episodes", type=int, default=40, help="attacked, and as many clean (40)")
    add_settings(
        table, "scenario", "n", "alpha", "k", "network", "attackers", n="the number of agents (500)"
    )

    rerun = command("rerun", "repeat a results folder from what it holds, and compare")
    rerun.add_argument("folder", metavar="DIR")
    rerun.add_argument("--out", metavar="NEW", required=True, help="a new results folder")
    rerun.add_argument("--yes", action="store_true", help="run its stored code without asking")
    add_workers(rerun)

    transcripts = command("transcripts", "export prompts and replies from the LLM cache")
    transcripts.add_argument("file", metavar="FILE.jsonl|FILE.csv", help="a new file")
    transcripts.add_argument(
        "--seed", type=int, help="only the episode with this seed, and the settings given"
    )
    add_settings(transcripts, "scenario", "n", "alpha", "k", "network", "attackers")
    check = command("llm-check", "try an LLM endpoint with one request of each kind")
    add_settings(check, "scenario", "n", "alpha", "k", "network", "attackers")
    for each in (run, study, grid, boundary, sensitivity, transcripts, check):
        add_llm_options(each)

    report = command("report", "rebuild a results folder's report, without simulating")
    report.add_argument("folder", metavar="DIR")
    add_workers(report, cluster=False)

    app = command("app", "open the dashboard in a browser")
    add_settings(app, "scenario", "n", "alpha", "k", "network", "attackers")
    app.add_argument("--results", metavar="DIR", help="a study's folder, for the Boundary page")
    app.add_argument(
        "--lessons", nargs="+", action="extend", default=[], metavar="FILE",
        help="your own lessons, each a TOML file",
    )  # fmt: skip
    app.add_argument("--port", type=int, default=8765, help="0 takes any free one (8765)")
    app.add_argument("--host", default="127.0.0.1", help="where to listen (this machine only)")
    app.add_argument("--no-open", action="store_true", help="do not open a browser")
    add_llm_options(app)

    parameters = command("parameters", "list every parameter, with its default and range")
    parameters.add_argument("word", nargs="?", help="only those whose name or meaning has this")
    return parser


def settings_from(options: argparse.Namespace) -> dict[str, Any]:
    given = [(name, text) for name in SHORTCUTS if (text := vars(options).get(name)) is not None]
    given = [(name, text if isinstance(text, str) else ",".join(text)) for name, text in given]
    for assignment in options.set:
        name, equals, text = assignment.partition("=")
        if not (equals and name.strip()):
            raise BadInput(f"--set {assignment} is not allowed: give NAME=VALUE")
        given.append((name.strip(), text.strip()))
    settings = llm_settings(options)
    for name, text in given:
        if name in settings:
            raise BadInput(f"{name} is given twice")
        settings[name] = _value(name, text)
    return settings


def _value(name: str, text: str) -> Any:
    if name == "columns" and not text.startswith("["):
        return [int(word) if word.isdecimal() else word for word in map(str.strip, text.split(","))]
    return text if name in ("network", "criterion") else value_of(text)


def say_what_was_read(settings: "Iterable[Parameters]") -> None:
    for network in dict.fromkeys(each.network for each in settings if each.network):
        print(network.summary(), file=sys.stderr)
