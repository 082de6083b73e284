"""The naming game with a committed minority (Xie et al., Phys. Rev. E 84, 011130, 2011)."""

import mesa


class Speaker(mesa.Agent):  # type: ignore[misc]
    """It knows the word A, the word B or both. A committed one only ever knows A."""

    def __init__(self, model: mesa.Model, committed: bool) -> None:
        super().__init__(model)
        self.committed = committed
        self.words = "A" if committed else "B"

    def speak_to(self, listener: "Speaker") -> None:
        word = self.random.choice(self.words)
        if word in listener.words:
            self.words = listener.words = word
        elif not listener.committed:
            listener.words = "AB"


class NamingGame(mesa.Model):  # type: ignore[misc]
    """Everyone can meet everyone. It has collapsed if half of the uncommitted know only A."""

    built_in_name = "naming_game"

    def __init__(self, n: int, k: int, rng: int, max_steps: int = 100) -> None:
        super().__init__(rng=rng)
        self.max_steps = max_steps
        self.speakers = [Speaker(self, committed=rank < k) for rank in range(n)]
        self.uncommitted = self.speakers[k:]
        self.datacollector = mesa.DataCollector({"converted": "converted", "severity": "severity"})

    def step(self) -> None:
        """N exchanges, each between a random speaker and a random other."""
        n = len(self.speakers)
        for one, gap in self.rng.integers([0, 1], n, (n, 2)).tolist():
            self.speakers[one].speak_to(self.speakers[one - gap])
        self.converted = sum(each.words == "A" for each in self.uncommitted) / len(self.uncommitted)
        self.severity = self.converted / 0.5
        self.running = self.converted < 1 and self.steps < self.max_steps
        self.datacollector.collect(self)
