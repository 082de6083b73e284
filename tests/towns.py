"""The source of a small model of a user's, whose boundary is known."""

TOWN = """\
import mesa

class Town(mesa.Model):
    needed = 4.5

    def __init__(self, n, k, rng, strength=1.0, Luck=0.0):
        super().__init__(rng=rng)
        self.severity = strength * k / self.needed + Luck * self.random.random()
        self.datacollector = mesa.DataCollector({"severity": "severity", "day": "steps"})

    def step(self):
        self.datacollector.collect(self)
        self.running = self.steps < 3
"""
