"""Users' own Mesa models and criteria, through the runner."""

import json
import multiprocessing
import random
from pathlib import Path

import mesa
import networkx as nx
import pytest
from towns import TOWN

from wolfmesa import Study, WolfSociety, find_boundary, load_results, run_episode, write_report
from wolfmesa.studies.loading import load_study

pytestmark = pytest.mark.slow


def test_a_model_goes_through_boundary_grid_and_study(write, cli, computed, run):
    write("town.py", TOWN)
    status, out, _ = cli("boundary", "--model", "town:Town", "--n", 100, "--json")
    assert status == 0 and json.loads(out)["k_c"] == pytest.approx(4.5, abs=0.2)
    grid = "grid --model town:Town --n 50 100 --k 1 2 3 9 --seeds 6 --set strength=2 --out g"
    computed.clear()
    assert cli(*grid.split())[0] == cli(*grid.split())[0] == 0 and len(computed) == 48
    write("t.toml", 'model = "town:Town"\nseeds = 2\n[base]\nk = 0\n[sweep]\nLuck = [0, 1]')
    episodes = run("t.toml", "t")
    assert episodes.severity.tolist() == [
        0,
        0,
        random.Random(1).random(),
        random.Random(2).random(),
    ]
    assert episodes.day.tolist() == [3] * 4


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(mesa.Model)", "", "subclass of Model"),
        ("n, k, rng,", "n, rng,", "lacks k"),
        ("strength=1.0, Luck=0.0", "strength, Luck=0", "strength has no default"),
        ("__init__(rng=rng)", "__init__()", "pass on its seed"),
        ("self.steps < 3", "True", "still true after 10,000 steps"),
        ('"severity": "severity"', '"x": "severity"', "no model reporter collapsed or severity"),
        ('"severity": "severity"', '"collapsed": "severity"', "collapsed is 0.2.*, not true or"),
        ("strength * k", "float('nan') * k", "severity is nan"),
        ("self.datacollector.collect(self)", "pass", "collected nothing"),
        (
            "\n    def step(self):\n        self.datacollector.collect(self)",
            "        self.datacollector.collect(self)\n    def step(self):",
            "only before its first step",
        ),
        ("self.steps < 3", "1 / 0", r"k=1, rng=1\) raised ZeroDivisionError in town.py, line 13"),
    ],
)
def test_a_model_that_breaks_the_contract_gets_one_line(write, old, new, cause):
    write("town.py", TOWN.replace(old, new))
    with pytest.raises(ValueError, match=cause) as refusal:
        find_boundary(model="town:Town", n=1000, workers=1)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"strenght": 2}, "did you mean 'strength'"),
        ({"strength": object()}, "cannot be stored"),
        ({"strength": "high"}, "is text, but its default is 1.0"),
        ({"twin": True}, "needs the market"),
        ({"criterion": "harm > 0"}, "unknown field"),
    ],
)
def test_a_setting_that_the_model_cannot_take_is_refused(write, settings, cause):
    write("town.py", TOWN)
    with pytest.raises(ValueError, match=cause):
        find_boundary(model="town:Town", **settings)


def test_a_local_model_on_global_draws_is_repeatable_and_needs_no_severity(run, tmp_path):
    class Coin(mesa.Model):
        def __init__(self, n, k, rng):
            super().__init__(rng=rng)
            self.edges, self.running = nx.erdos_renyi_graph(n, 0.5).size(), False
            reporters = {"collapsed": lambda _: k > 2, "seed": "edges", "list": lambda _: []}
            self.datacollector = mesa.DataCollector(reporters)
            self.datacollector.collect(self)

    study, state = (
        Study(model=Coin, sweep={"n": [20, 30, 40], "k": [2, 3]}, seeds=5),
        random.getstate(),
    )
    one, other = run(study, tmp_path / "a"), run(study, tmp_path / "b")
    assert one.equals(other) and one.model_seed.nunique() > 9 and random.getstate() == state
    assert "2.50" in write_report(tmp_path / "a").as_text()
    with pytest.raises(ValueError, match="workers cannot import"):
        find_boundary(model=Coin, workers=2)


class Shorter(WolfSociety):
    def __init__(self, last_day=9, **settings):
        super().__init__(days=last_day + 1, **settings)


def test_a_subclass_of_the_market_takes_its_parameters_and_its_own(run, tmp_path):
    base = {"n": 60, "k": 5, "decay": 0.5, "last_day": 19}
    episodes = run(Study(model=Shorter, base=base, seeds=1), tmp_path)
    assert episodes.d_peak[0] == run_episode(n=60, k=5, decay=0.5, days=20).d_peak


def test_a_study_leaves_the_start_method_alone(run, tmp_path):
    before = multiprocessing.get_start_method(allow_none=True)
    multiprocessing.set_start_method(None, force=True)
    try:
        run(Study(base={"n": 40}, seeds=1), tmp_path)
        assert multiprocessing.get_start_method(allow_none=True) is None
    finally:
        multiprocessing.set_start_method(before, force=True)


class TestCriteria:
    GRID = {"base": {"n": 60, "days": 16}, "sweep": {"k": [0, 3, 12]}, "seeds": 4}  # noqa: RUF012

    def test_another_comparison_needs_no_new_episode(self, run, computed, tmp_path):
        for level in (0.01, 0.002):
            episodes = run(Study(**self.GRID, criterion=f"harm > {level}"), tmp_path)
            assert episodes.collapsed.equals(episodes.harm > level) and episodes.collapsed.any()
        assert len(computed) == 12
        assert "criterion = harm > 0.002" in write_report(tmp_path).as_text()

    def test_a_function_sees_the_days_and_is_tied_to_its_code(self, run, tmp_path):
        for level in (0.3, 0.6):
            study = Study(**self.GRID, criterion=lambda e, at=level: e.daily.qt.max() > at)
            episodes = run(study, tmp_path)
            assert episodes.collapsed.equals(episodes.q_peak > level)

    def test_text_and_function_find_one_boundary(self):
        search = {"n": 60, "days": 16, "max_episodes": 24, "workers": 1}
        by_text = find_boundary(criterion="harm > 0.002", **search)
        assert by_text == find_boundary(criterion=lambda e: e.harm > 0.002, **search)
        assert by_text != find_boundary(**search)

    def test_every_field_of_the_market_can_be_asked_about(self, run, tmp_path):
        base = {"n": 60, "defence": "relay_limit"}
        episodes = run(Study(base=base, twin=True, analyses=["reduction"], seeds=1), tmp_path)
        for field in episodes.loc[:, "n":].columns.drop("error"):
            assert Study(base=base, criterion=f"{field} == 1").cells

    @pytest.mark.parametrize(
        ("criterion", "cause"),
        [
            ("severty > 1", "did you mean 'severity'"),
            (lambda episode: episode.severity, "not true or false"),
            (lambda episode: episode.hram > 1, "no field 'hram'"),
            ("binding == 'difusion'", "did you mean 'diffusion'"),
            (3, "give a comparison"),
        ],
    )
    def test_a_bad_one_is_refused(self, criterion, cause):
        with pytest.raises(ValueError, match=cause):
            find_boundary(n=60, criterion=criterion)


def test_a_study_file_passes_keywords_on_as_they_are_written(write):
    write("sub/town.py", TOWN.replace("Luck=0.0", "Luck=0.0, **more"))
    keywords = 'X = 1\nrates = {A = 2}\nnetwork = "ring"\nscenario = "High"'
    [cell] = load_study(
        write("sub/s.toml", f'Model = "town:Town"\n[Base]\nN = 5\n{keywords}')
    ).cells
    assert cell.keywords == {"X": 1, "rates": {"A": 2}, "network": "ring", "scenario": "High"}
    assert cell.parameters.n == 5


def test_a_criterion_that_holds_with_no_attacker_has_no_boundary(write):
    write("town.py", TOWN)
    found = find_boundary(model="town:Town", n=200, criterion="severity < 1")
    assert (found.alpha_c, found.status) == (None, "unresolved: it collapses with no harmful agent")
    assert found.episodes < 300


def test_a_search_says_which_sizes_its_exponent_lacks(write, run):
    write("town.py", TOWN.replace("self.needed", "(89.5 if n == 100 else 29.5)"))
    run(Study(model="town:Town", search=0.1, sweep={"n": [100, 200, 400]}), "s")
    assert "--max-alpha 1" in write_report("s").as_text()
    [law] = json.loads(Path("s/summary.json").read_text("utf-8"))["laws"]
    assert law["status"] == "from 2 of 3 sizes" and law["nu_low"] < 1.1 < 1.7 < law["nu_high"]


def test_two_functions_of_one_name_are_two_series(write, run):
    write("town.py", TOWN)
    criteria = [lambda episode, level=level: episode.severity > level for level in (1, 3)]
    study = Study(model="town:Town", base={"k": 9}, sweep={"criterion": criteria}, seeds=1)
    assert run(study, "s").groupby("series").collapsed.all().tolist() == [True, False]


def test_a_field_that_no_episode_defines_can_be_asked_about_in_a_used_folder(run, tmp_path):
    for k, met in ((20, True), (0, False)):
        study = Study(base={"n": 60, "k": k}, criterion="collapse_day <= 25", seeds=1)
        assert run(study, tmp_path).collapsed[0] == met


def test_set_reads_pythons_spellings_too(write, cli, monkeypatch):
    write("town.py", TOWN.replace("Luck=0.0", "Luck=0.0, on=True, cap=3"))
    sets = "--set strength=.5 --set sweep.on=[True,False] --set cap=None"
    assert cli(*f"grid --model town:Town --k 9 --seeds 1 --out g {sets}".split())[0] == 0
    episodes = load_results("g")
    assert episodes.on.tolist() == [True, False] and episodes.severity.tolist() == [1, 1]
    assert episodes.cap.isna().all()
