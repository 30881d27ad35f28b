"""A recorded generation in words, with its own numbers."""

import numpy as np

from sjade._support.arrays import Flags, Floats, Indices
from sjade._support.checks import one_of, whole_number
from sjade.algorithm.control.ranking import ranking_holds
from sjade.algorithm.state import EDGE
from sjade.course.recording import Generation, Recording

STAGES = ("partners", "mutation", "crossover", "selection")


def _point(x: Floats) -> str:
    return "(" + ", ".join(f"{coordinate:.5g}" for coordinate in x).replace("-", "−") + ")"


def _listed(numbers: Indices) -> str:
    return ", ".join(map(str, numbers)) or "none"


def _those(flags: Flags) -> str:
    return "offspring " * bool(flags.any()) + _listed(np.flatnonzero(flags))


def _told_apart(one: float, other: float) -> tuple[str, str]:
    """With as many digits as it takes to see which is lower."""
    digits = next((n for n in range(4, 17) if f"{one:.{n}g}" != f"{other:.{n}g}"), 4)
    return f"{one:,.{digits + 2}g}", f"{other:,.{digits + 2}g}"


def tell_stage(recording: Recording, generation: int, i: int, stage: str) -> str:
    """One stage in the making of parent i's offspring."""
    one_of("stage", stage, STAGES)
    step = recording[generation]
    draws, n_best = step.draws, step.leaders(recording.settings)
    if stage == "partners":
        return (
            f"Parent {i} is at x = {_point(step.parents.x[i])}. It draws p-best (parent "
            f"{draws.pbest[i]}) from the {n_best} best, and r1 and r2 ({draws.r1[i]} and "
            f"{draws.r2[i]}) from all the others."
        )
    if stage == "mutation":
        is_outside = np.abs(draws.mutant[i]).max() > EDGE
        return (
            f"F = {draws.F[i]:.2f} is drawn near µF = {step.before['mu_F']:.2f}. The mutant is "
            f"x + F·(p-best − x) + F·(r1 − r2) = {_point(draws.mutant[i])}."
            + " It lies outside the box, and is reflected at the edge."
            * bool(is_outside)
        )
    if stage == "crossover":
        sources = np.where(draws.from_mutant[i], "mutant", "parent")
        taken = " and ".join(f"x{j} from the {source}" for j, source in enumerate(sources, 1))
        return (
            f"CR = {draws.CR[i]:.2f} is drawn near µCR = {step.before['mu_CR']:.2f}. The "
            f"offspring takes {taken}, and lands at {_point(step.offspring.x[i])}."
        )
    errors = np.array([step.offspring.q[i], step.parents.q[i]]) - recording.problem.optimum
    child, parent = _told_apart(*errors)
    return (
        f"The offspring's error is {child} and the parent's {parent}, so "
        f"{'the offspring takes its place' if step.replaced[i] else 'the parent stays'}. In all, "
        f"{step.replaced.sum()} of {step.replaced.size} offspring win. µF goes from "
        f"{step.before['mu_F']:.3f} to {step.after['mu_F']:.3f}, and µCR from "
        f"{step.before['mu_CR']:.3f} to {step.after['mu_CR']:.3f}."
    )


def tell_round(recording: Recording, generation: int, number: int) -> str:
    """Round 0 is the first ranking. The number after the last round's tells the selection."""
    step = recording[generation]
    n_best = step.leaders(recording.settings)
    if not step.rounds:
        raise ValueError("No model ranked this generation: record a method such as 'jade-knn'")
    if whole_number("round", number, 0, len(step.rounds)) == len(step.rounds):
        return _tell_selection(step)
    this = step.rounds[number]
    if number == 0:
        return (
            f"Round 0. The model ranks the offspring, and the first {this.evaluated.size} are "
            f"truly evaluated (n_init = {step.before['n_init']})."
        )
    if number == step.rounds_of_control:
        return (
            f"The loop has ended after round {number - 1}, because no further round is allowed. "
            "The model is refitted and scores the offspring once more, which is not a round."
        )
    previous = step.rounds[number - 1].order
    leaders = (
        f"The first {n_best} places were {_listed(previous[:n_best])}, and after "
        f"refitting are {_listed(this.order[:n_best])}."
    )
    if this.evaluated.size:
        outcome = f"They differ, so more are evaluated: {_listed(this.evaluated)}."
    elif ranking_holds(this.order, previous, n_best):
        outcome = "They are the same, so the loop stops."
    else:
        outcome = "They differ, but the budget is spent."
    return f"Round {number}. {leaders} {outcome}"


def _tell_selection(step: Generation) -> str:
    before, after = step.before["n_init"], step.after["n_init"]
    change = f"{'rises' if after > before else 'falls'} from {before} to {after}"
    return (
        f"Selection. {step.offspring.known.sum()} of {step.replaced.size} offspring were "
        f"evaluated, and {step.replaced.sum()} replace their parents. Better than the parent, but "
        f"lost unseen: {_those(step.lost_unseen)}. Better and evaluated, but rejected: "
        f"{_those(step.lost_although_seen)}. Worse, but accepted: "
        f"{_those(step.wrongly_accepted)}. "
        f"The last round was {step.rounds_of_control - 1}, "
        f"and n_init {change if after != before else f'stays at {after}'}."
    )
