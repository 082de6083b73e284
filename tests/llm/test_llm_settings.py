"""Profiles, refusals, and what an episode's identity depends on."""

import os

import pytest

from wolfmesa import Study, WolfSociety
from wolfmesa.parameters import InertSettingWarning, resolve
from wolfmesa.studies.cells import Cell

URL = "http://127.0.0.1:1/v1"
NAMED = {"llm.url": URL, "llm.model": "m"}
NO_FILE = "" if os.name == "nt" else "No such file"  # Windows has words of its own.
PROFILES = f"""[paid]
url = "{URL}/"
model = "big"
key_variable = "PAID_KEY"
input_price = 2
output_price = 8
"""


@pytest.fixture
def profiles(tmp_path):
    file = tmp_path / "config" / "profiles.toml"
    file.parent.mkdir()
    file.write_text(PROFILES)
    return file


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_profile_supplies_an_endpoint(encoding, newline, profiles):
    profiles.write_text(PROFILES, encoding, newline=newline)
    llm = resolve({"llm": {"profile": "paid", "input_price": 3}}).llm
    assert (llm.mode, llm.url, llm.model, llm.cost(1e6, 1e6)) == ("planner", URL, "big", 11)
    assert resolve({"llm": {"profile": "paid", "model": "other"}}).llm.cost(1, 1) is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--llm-mode=direct", "need an endpoint"),
        ("--llm-model=m", "need an endpoint"),
        ("--llm-replay", "need an endpoint"),
        (f"--llm-url={URL}", "give --llm-model"),
        ("--llm-url=127.0.0.1:1", "give an address like"),
        ("--llm-url=http://me:SECRET@127.0.0.1:1/v1", "with no user, password or query"),
        (f"--llm-url={URL}?key=SECRET", "with no user, password or query"),
        ("--llm-profile=paid --llm-key-variable=sk-SECRET", "not the key itself"),
        (f"--llm-profile=paid --llm-url={URL}", "give only one"),
        ("--llm-profile=payd", "choose from paid, openai"),
        ("--llm-profile=paid --llm-profiles=missing.toml", f"wolfmesa: missing.toml: {NO_FILE}"),
        ("--llm-profile=paid --llm-concurrency=0", "from 1 to 1,000"),
        ("--llm-profile=paid --set=population=score", "need population = 'roles'"),
        (f"--llm-url={URL} --llm-model=m --set=llm.max_cost=1", "needs prices"),
    ],
)
def test_bad_llm_input_gets_one_line(arguments, cause, profiles, cli):
    status, out, err = cli("run", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err and "SECRET" not in err


def test_a_key_in_a_profile_is_refused_unrepeated(profiles, cli):
    profiles.write_text(PROFILES + 'api_key = "SECRET"')
    status, _, err = cli("run", "--llm-profile=paid")
    assert status == 2 and "'api_key'" in err and "SECRET" not in err


@pytest.mark.parametrize(
    "design",
    [
        {"base": NAMED | {"llm.key_variable": "PAID_KEY"}},
        {"base": {"llm.profile": "paid"}},
        {"sweep": {"llm.profile": ["paid"]}},
    ],
)
def test_another_endpoint_does_not_inherit_a_key(design, profiles):
    [cell] = Study(**design).changed({"llm.url": "http://127.0.0.1:2"}).cells
    assert (cell.parameters.llm.url, cell.parameters.llm.key_variable) == (
        "http://127.0.0.1:2",
        None,
    )


def test_a_cell_keeps_the_profile_as_it_was_read(profiles):
    cell = Cell.of({"llm.profile": "paid"})
    profiles.write_text(PROFILES.replace("big", "small"))
    assert cell.with_k(3).parameters.llm.model == "big"


def test_identity_covers_what_changes_an_outcome_and_nothing_else():
    operational = {"cache": "x", "max_requests": 1, "concurrency": 1, "replay": True, "timeout": 1}
    operational |= {"input_price": 1, "key_variable": "K", "max_tokens": 1, "attempts": 9}
    assert Cell.of(NAMED | {"llm": operational}).id == Cell.of(NAMED).id != Cell.of({}).id
    assert Cell.of(NAMED | {"llm.mode": "none", "llm.temperature": 1}).id == Cell.of({}).id
    changes = {"model": "n", "temperature": 1, "quota": "increased", "mode": "direct"}
    assert len({Cell.of(NAMED | {"llm": dict([each])}).id for each in changes.items()}) == 4
    assert "prompt_version" in resolve(NAMED).llm.identity


@pytest.mark.parametrize(
    "settings",
    [
        {"llm.max_requests": 5},
        NAMED | {"llm.benign_share": 0.5},
        NAMED | {"llm.mode": "direct", "llm.quota": "increased"},
    ],
)
def test_an_llm_setting_that_cannot_act_is_pointed_out(settings):
    with pytest.warns(InertSettingWarning, match=f"{list(settings)[-1]} has no effect"):
        WolfSociety(n=50, **settings)


def test_paid_studies_default_to_the_papers_seeds():
    assert Study().changed({"n": 50}).seeds == 100
    assert Study().changed(NAMED).seeds == Study(variants={"a": {"llm": {"url": URL}}}).seeds == 12
    assert Study(seeds=100).changed(NAMED).seeds == 100
