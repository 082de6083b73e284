"""A small society whose agents do only what a test tells them to."""

import networkx as nx

from wolfmesa import BenignAgent, HarmfulAgent, WolfSociety


class Puppet(BenignAgent):
    def decide(self, observation):
        self.seen = observation
        return self.model.script.get((observation.day, self.account), [])


class BotPuppet(HarmfulAgent):
    relayed = True
    decide = Puppet.decide


def stage(graph, script, k=0, **settings):
    """Account i sits on node i; the last k are bots. `script` maps (day, account) to actions."""
    attack = {"attack": BotPuppet, "placement": "newest"} if k else {}
    graph = nx.complete_graph(graph) if isinstance(graph, int) else graph
    settings = {"delivery_chance": 1, "feedback": 0} | attack | settings
    model = WolfSociety(network=graph, k=k, role_mix={Puppet: 1}, **settings)
    model.script = script
    return model
