import gc
import weakref

import networkx as nx
import numpy as np
import pytest

from wolfmesa import (
    BenignAgent,
    Order,
    SocialAgent,
    Study,
    WolfSociety,
    load_results,
    run_episode,
    run_study,
)


def test_an_array_cannot_be_swapped_behind_the_kernels():
    world = WolfSociety(n=50).world
    with pytest.raises(AttributeError, match="use `replace`"):
        world.fills = np.zeros_like(world.fills)
    with pytest.raises(AttributeError, match="use `replace`"):
        del world.fills


def test_societies_do_not_share_their_packed_parameters():
    one, other = (WolfSociety(n=50).world.parameters for _ in range(2))
    assert one == other and not np.shares_memory(one, other)


def test_a_finished_episode_does_not_keep_its_network_alive():
    parameters = weakref.ref(run_episode(network=nx.cycle_graph(50)).parameters)
    gc.collect()
    assert parameters() is None


class Diarist(SocialAgent):
    def __init__(self, model, account):
        super().__init__(model, account)
        model.schedule_event(self.note, at=model.days)

    def note(self):
        self.last_cash = self.cash


class Reader(BenignAgent):
    def decide(self, observation):
        prices = self.model.datacollector.model_vars["price"]
        return [Order("micro", 50.0)] if len(prices) > 3 else []


def test_a_role_that_reads_the_collector_acts_alike_in_a_study(tmp_path):
    settings = {"n": 100, "k": 3, "role_mix": {Reader: 1, "social": 1}}
    run_study(Study(base=settings, seeds=1), tmp_path, workers=1)
    stored = load_results(tmp_path).benign_loss_share.item()
    assert stored == run_episode(**settings).benign_loss_share


@pytest.mark.parametrize("role", ["social", Diarist])
def test_a_study_frees_each_society_after_its_last_event(role, tmp_path, monkeypatch):
    released, release = [], WolfSociety.release
    monkeypatch.setattr(WolfSociety, "release", lambda model: released.append(release(model)))
    run_study(Study(base={"n": 50, "role_mix": {role: 1}}, seeds=3), tmp_path, workers=1)
    assert len(released) == 3
