"""A whole run of `jade-screen`: one attempt after another, and at last plain JADE."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from sjade.algorithm.account import Account
from sjade.algorithm.jade import random_points
from sjade.algorithm.screen_settings import Screen
from sjade.algorithm.screening import SCREENED, Attempt
from sjade.algorithm.search import Search
from sjade.algorithm.settings import JADE
from sjade.algorithm.task import Conversation, Task


def screen_with_restarts(settings: Screen, task: Task) -> Conversation:
    rng, account = np.random.default_rng(task.seed), Account(task)
    X, y = task.earlier or (np.empty((0, task.dim)), np.empty(0))
    while account.goes_on:
        before = account.nfev
        if before < SCREENED * task.dim:
            yield from Attempt(settings, account, rng, X, y).run()
        else:
            yield from _plain_jade(account, rng)
        X, y = X[:0], y[:0]
        if account.goes_on and account.nfev == before:
            # Only a small grid of whole numbers runs out of new points.
            new = account.unpaid(random_points(rng, 20_000, task.dim))
            if not new:
                return
            yield from account.evaluate(np.array(list(new.values())[:100]))
            account.record()


def _plain_jade(account: Account, rng: Generator) -> Conversation:
    """From a fresh start, until its population has collapsed."""
    seed = int(rng.integers(2**62))
    task = replace(account.task, budget=2**62, seed=seed, earlier=None, history=bytearray())
    search = Search(JADE(), task)
    conversation = search.run()
    points = next(conversation)
    while True:
        values = yield from account.evaluate(points)
        is_stuck = account.now["evaluated"] == 0 or values.min() == values.max()
        for mean in ("mu_F", "mu_CR"):
            account.now[mean] = search.state.now[mean]
        account.record()
        if is_stuck or not account.goes_on:
            return
        points = conversation.send(values)
