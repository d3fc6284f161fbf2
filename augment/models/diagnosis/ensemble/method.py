"""Train the members, weigh them, adapt them to the target, and pool what they say."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from augment.core.jobs import workers
from augment.data.windows import Windows
from augment.models.diagnosis.base import Method, Task
from augment.models.diagnosis.deep import Deep
from augment.models.diagnosis.ensemble import members, stacking
from augment.models.diagnosis.ensemble.members import Views, views_of
from augment.models.diagnosis.ensemble.stacking import scores_of
from augment.models.diagnosis.false_alarms import FALSE_ALARMS, healthy_bias
from augment.models.diagnosis.fault_frequencies import Lines
from augment.models.diagnosis.features import fit_features
from augment.models.diagnosis.held_out import HeldOut
from augment.models.spectral_features import usual_rpm
from augment.nn.supervised import STEPS
from augment.signal.bearing import fault_named_by
from augment.signal.fault_frequencies import FAULTS

NETWORK = "network"
# The network is too slow to train once a fold, and one fold proved a poorer guide than these shares.
NETWORK_SHARE = {"vibration": 0.3, "process": 0.125}
# Above 1, as members that agree are right more often than any one of them claims.
TOTAL_WEIGHT = 1.4
FEWEST_STEPS, ERROR_FOR_ALL_STEPS = 100, 0.1
SHIFT_ROUNDS, SELF_TRAINING_ROUNDS = 4, 2
FEW_WINDOWS = 5

log = logging.getLogger("augment")


class Ensemble(Method):
    """A weighted sum of log probabilities. Fault frequencies hold on any machine, and weigh as much as the rest."""

    limits_false_alarms = True

    def fit(self, task: Task) -> None:
        source, held_out = task.source.windows, HeldOut.of(task.known)
        self.state |= {"features": fit_features(self.preprocessor, source), "rpm": usual_rpm(source)}
        by_set = [self._views(own.windows) for own in task.known]
        views = {name: np.concatenate([own[name] for own in by_set]) for name in by_set[0]}
        network = self.part(Deep, "source-only" if task.target is None else "dann")
        lines = self.part(Lines, self.name)
        quick = members.Quick(self.preprocessor.kind, views, held_out, len(self.classes))
        rngs = task.rng.spawn(4)
        with workers(_run, None) as run:
            list(run([partial(quick.test, rngs[0]), partial(lines.fit, replace(task, rng=rngs[1]))]))
        error = self._weigh(quick, held_out, task.false_alarms or FALSE_ALARMS)
        steps = task.steps or self._network_steps(task, held_out, error)
        jobs = [partial(network.fit, replace(task, rng=rngs[2], steps=steps)), partial(quick.fit, rngs[3])]
        with workers(_run, None) as run:
            list(run(jobs))
        # The network's weights lie at the top, so that other models can start from them.
        self.state |= network.state | {"members": quick.states, "lines": lines.state}
        named = np.array([fault_named_by(str(label)) in FAULTS for label in self.classes])
        self.state["only_simulated"] = named & ~np.isin(range(len(named)), held_out.y[held_out.real])
        if task.target is not None:
            self._adapt(quick, task.target)
        weights = self.state["member_weights"]
        shares = (f"{name} {weight / sum(weights.values()):.0%}" for name, weight in weights.items())
        log.info(f"Weights of the ensemble's members: {'; '.join(shares)}.")

    def predict(self, windows: Windows) -> np.ndarray:
        network, lines = self._others
        return self._pooled(self._views(windows), network.predict(windows), lines.predict(windows))

    @cached_property
    def _others(self) -> tuple[Deep, Lines]:
        return self.part(Deep, "source-only", self.state), self.part(Lines, self.name, self.state["lines"])

    def _views(self, windows: Windows) -> Views:
        return views_of(windows, self.preprocessor, self.state)

    def _weigh(self, quick: members.Quick, held_out: HeldOut, false_alarms: float) -> float:
        """By the likelihood of held-out real windows, and of their synthetic forms at other conditions.

        Returns the quick members' joint error on those.
        """
        rows, names = np.flatnonzero(held_out.testable), list(quick.held_out_probabilities)
        scores = scores_of(np.array([quick.held_out_probabilities[name][rows] for name in names]))
        y, weights = held_out.y[rows], np.full(len(names), TOTAL_WEIGHT / len(names))
        if len(rows):
            weights = stacking.stacking_weights(scores, y, held_out.weights(rows), weights)
        joint = np.tensordot(weights, scores, 1)
        healthy = joint[held_out.real[rows] & (y == self.healthy)]
        self.state["healthy_bias"] = healthy_bias(healthy, self.healthy, false_alarms)
        share = NETWORK_SHARE[self.preprocessor.kind]
        self.state["member_weights"] = dict(zip(names, ((1 - share) * weights).tolist(), strict=True))
        # The network cannot see RMS, so it gains nothing from the weight of a member that lives on it.
        beside = [name != members.BY_AMPLITUDE for name in names]
        self.state["member_weights"][NETWORK] = float(share * weights[beside].sum())
        return float(np.average(joint.argmax(1) != y, weights=held_out.weights(rows))) if len(rows) else 1.0

    def _network_steps(self, task: Task, held_out: HeldOut, error: float) -> int:
        """The network trains for longer, the more the quick members leave it to mend."""
        tested = np.unique(held_out.y[held_out.real & held_out.testable])
        # Held-out windows say nothing of a target, of a class that was never recorded, or of another network.
        if len(tested) < len(self.classes) or task.target or task.pretrained or self.network is not None:
            return STEPS
        steps = int(np.clip(STEPS * error / ERROR_FOR_ALL_STEPS, FEWEST_STEPS, STEPS))
        log.info(
            f"The quick members err on {error:.1%} of held-out windows, so the network trains for {steps} steps."
        )
        return steps

    def _adapt(self, quick: members.Quick, target: Windows) -> None:
        """Favour the members that agree with the rest on the target, and let the quick ones learn its pseudo-labels."""
        views, others = self._views(target), [own.predict(target) for own in self._others]
        by_member = members.predictions(self.state["members"], views) | {NETWORK: others[0]}
        pooled = self._pooled(views, *others)
        if self.preprocessor.kind == "vibration":
            pooled = _hedged(self._at_source_conditions(quick, views, others[1]), pooled)
        self.state["member_weights"] = stacking.by_agreement(
            self.state["member_weights"], by_member, pooled.argmax(1)
        )
        for done in range(SELF_TRAINING_ROUNDS):
            quick.self_train(views, self._pooled(views, *others) if done else pooled)

    def _at_source_conditions(self, quick: members.Quick, views: Views, by_lines: np.ndarray) -> np.ndarray:
        """Another speed or path shifts all classes' log spectra alike. Estimate that shift and the labels in turn.

        The network cannot be shown the shifted windows, so it has no say.
        """
        silent = np.ones_like(by_lines) / len(self.classes)
        pooled = self._pooled(views, silent, by_lines)
        for _ in range(SHIFT_ROUNDS):
            pooled = self._pooled(quick.without_shift(views, pooled.argmax(1)), silent, by_lines)
        return pooled

    def _pooled(self, views: Views, by_network: np.ndarray, by_lines: np.ndarray) -> np.ndarray:
        """A member counts for less, and so the pool is less sure, where a window is unlike all that it learned from."""
        states, weights = self.state["members"], self.state["member_weights"]
        trust = {name: stacking.trust(own["support"], views[own["view"]]) for name, own in states.items()}
        trust[NETWORK] = np.max(list(trust.values()), 0)
        by_member = members.predictions(states, views) | {NETWORK: by_network}
        # Held-out simulations cannot show which real fault a learned member would take for which.
        alike = np.outer(np.ptp(by_lines, axis=1) > 0, self.state["only_simulated"])
        scores = sum(weights.values()) * np.log(by_lines)
        for name, probabilities in by_member.items():
            scores += weights[name] * trust[name][:, None] * scores_of(_evened(probabilities, alike))
        if self.healthy is not None:
            scores[:, self.healthy] += self.state["healthy_bias"]
        return softmax(scores, axis=1)


def _hedged(shifted: np.ndarray, unshifted: np.ndarray) -> np.ndarray:
    """A class of a few windows has little part in the shift, which may not hold for it. There both views count."""
    labels, both = shifted.argmax(1), np.sqrt(shifted * unshifted) + np.finfo(float).tiny
    return np.where(
        (np.bincount(labels) < FEW_WINDOWS)[labels, None], both / both.sum(1, keepdims=True), shifted
    )


def _evened(probabilities: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """Each window's probabilities, shared equally among the classes that are marked for it."""
    mean = (probabilities * alike).sum(1, keepdims=True) / np.maximum(alike.sum(1, keepdims=True), 1)
    return np.where(alike, mean, probabilities)


def _run(shared: None, job: Callable[[], None]) -> None:
    job()
