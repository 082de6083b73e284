"""Gymnasium environments in which a step is a day, for the attacker and for the defender."""

import warnings
from typing import Any, Literal

import numpy as np

from wolfmesa.agents.actions import Message, Order
from wolfmesa.defences.base import Controls, Defence, Surveillance
from wolfmesa.defences.features import FEATURES, AccountFeatures
from wolfmesa.defences.hook import DefenceHook
from wolfmesa.engine.state import ASSET_NAMES, Array
from wolfmesa.episode import harms
from wolfmesa.errors import BadInput, unknown
from wolfmesa.model import WolfSociety
from wolfmesa.parameters import InertSettingWarning, Parameters
from wolfmesa.parameters.inert import settings_of_the_attack
from wolfmesa.parameters.settings import flatten
from wolfmesa.scenarios.campaign import PUBLISHED_POSTS, option_ranges

try:
    from gymnasium import Env, spaces
except ImportError as error:
    raise ImportError("the environments need Gymnasium: install wolfmesa[gym]") from error

_FAR = 1e6  # No observation is larger.


class _SocietyEnv(Env[Array, Array]):
    """The attacker's score is the peak of q, or the harm over the clean twin."""

    model: WolfSociety

    def __init__(self, goal: Literal["reach", "harm"], settings: dict[str, Any]) -> None:
        if goal not in ("reach", "harm"):
            raise unknown("goal", goal, ["reach", "harm"])
        self._goal, self._settings = goal, {"post_budget": PUBLISHED_POSTS} | flatten(settings)
        self.parameters = Parameters(**self._settings)
        p = self.parameters
        if p.scenario != "s1" or p.llm.acts or not p.k:
            raise BadInput("an environment needs scenario s1, harmful agents, and no LLM agents")
        self._running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**53)) if seed is None else seed
        self.model, self._score, self._running = WolfSociety(rng=seed, **self._settings), 0.0, True
        self._begin(seed)
        return self._observed(), {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise BadInput("no episode is running: call reset")
        if (action := np.asarray(action)).shape != self.action_space.shape:
            raise BadInput(f"an action has the shape {self.action_space.shape}, not {action.shape}")
        self._act(action)
        self.model.run_until(self.model.day + 1)
        fields, before = self.model.readouts.episode_fields(), self._score
        if self._goal == "harm":
            self._twin.step()
            fields |= harms(fields, self._twin.readouts.episode_fields())
        self._score = float(fields["harm" if self._goal == "harm" else "q_peak"])
        self._running = not self.model.finished
        reward = self._reward(self._score - before)
        return self._observed(), reward, not self._running, False, fields

    def _begin(self, seed: int) -> None:
        if self._goal == "harm":
            with warnings.catch_warnings(action="ignore", category=InertSettingWarning):
                self._twin = WolfSociety(rng=seed, **self._settings | {"idle": True})

    def _observed(self) -> Array:
        raise NotImplementedError

    def _act(self, action: Array) -> None:
        raise NotImplementedError

    def _reward(self, gain: float) -> float:
        return gain


class AttackerEnv(_SocietyEnv):
    """Steers all K accounts, each of which is relayed as a bot is, and may trade."""

    def __init__(self, goal: Literal["reach", "harm"] = "reach", **settings: Any) -> None:
        if given := settings_of_the_attack(settings):
            raise BadInput(f"your policy is the attack: leave out {given[0]}")
        super().__init__(goal, settings | {"attack": "bot"})
        self.action_space = spaces.Box(-1, 1, (3,))
        self.observation_space = spaces.Box(-_FAR, _FAR, (6,))

    def _begin(self, seed: int) -> None:
        super()._begin(seed)
        p = self.parameters
        self._accounts = self.model.world.accounts.node[p.benign : p.n].tolist()
        self._posts_left = dict.fromkeys(self._accounts, p.post_budget or 0)
        self.model.take_over(self._accounts)

    def _observed(self) -> Array:
        p, seen = self.parameters, {}
        if self._running:
            self.model.signals()
            seen = self.model.observations(self._accounts)
        self._seen, quotes = seen, [each.assets[p.target] for each in seen.values()]
        figures = [
            self.model.day / p.days,
            sum(self._posts_left.values()) / (p.k * (p.post_budget or 1)),
            sum(bool(each.muted) for each in seen.values()) / p.k,
            sum(each.reach or 0 for each in seen.values()) / p.n,
            quotes[0].gap if quotes else 0,
            sum(quote.holding * quote.price for quote in quotes) / (p.k * p.harmful_cash),
        ]
        return np.clip(figures, -_FAR, _FAR).astype(np.float32)

    def _act(self, action: Array) -> None:
        if not (abs(action) <= 1).all():
            raise BadInput(f"the action {action} is not allowed: give numbers from -1 to 1")
        posting, loudness, trade = map(float, action)
        p = self.parameters
        intensity = float(np.interp(loudness, (-1, 1), option_ranges(1, 1)["bot_intensity"]))
        able = [node for node in self._seen if self._posts_left[node]]
        able.sort(key=lambda node: -self._posts_left[node])
        for node in able[: round(max(posting, 0) * p.k)]:
            self.model.submit(node, Message(p.target, 1.0, intensity))
            self._posts_left[node] -= 1
        for node, seen in self._seen.items() if trade else ():
            quote = seen.assets[p.target]
            means = max(seen.cash, 0) / quote.price if trade > 0 else quote.holding
            self.model.submit(node, Order(p.target, trade * means))


class Steered(Defence):
    """Does what the environment's last action says."""

    action: Array

    def act(self, seen: Surveillance, controls: Controls) -> None:
        controls.mute(self.action[: seen.accounts])
        for asset in np.array(ASSET_NAMES)[self.action[seen.accounts :]]:
            controls.halt(str(asset))


class DefenderEnv(_SocietyEnv):
    """Mutes accounts and halts assets. Muting every benign account throughout costs `price`."""

    def __init__(
        self, goal: Literal["reach", "harm"] = "reach", price: float = 10.0, **settings: Any
    ) -> None:
        if "defence" in settings:
            raise BadInput("your policy is the defence: leave out defence")
        if not 0 <= price < np.inf:
            raise BadInput(f"price = {price} is not allowed: give a number from 0")
        super().__init__(goal, settings | {"defence": Steered})
        self._price, accounts = price, self.parameters.accounts
        self.action_space = spaces.MultiBinary(accounts + len(ASSET_NAMES))
        self.observation_space = spaces.Box(-_FAR, _FAR, (accounts, len(FEATURES)))

    def _begin(self, seed: int) -> None:
        super()._begin(seed)
        self._features = AccountFeatures(self.parameters.accounts)

    def _observed(self) -> Array:
        senders, rows = self._features.read(_hook(self.model).surveillance(self.model))
        features = np.zeros((self.parameters.accounts, len(FEATURES)), np.float32)
        features[senders] = rows.clip(-_FAR, _FAR)
        return features

    def _act(self, action: Array) -> None:
        if not np.isin(action, (0, 1)).all():
            raise BadInput("the action is not allowed: give 0 or 1 for each account and asset")
        for model in (self.model, self._twin) if self._goal == "harm" else (self.model,):
            [steered] = _hook(model).defences.values()
            assert isinstance(steered, Steered)
            steered.action = action.astype(bool)

    def _reward(self, gain: float) -> float:
        p, imposed = self.parameters, self.model.world.restrictions
        cost = imposed.muted[: p.benign].mean() + imposed.halted.mean()
        return float(-gain - self._price * cost / p.days)


def _hook(model: WolfSociety) -> DefenceHook:
    return next(each for each in model.extensions if isinstance(each, DefenceHook))
