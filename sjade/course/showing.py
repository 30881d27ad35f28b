"""One-line cells for the lessons."""

import inspect
import textwrap
from typing import Any

import plotly.graph_objects as go
from IPython.display import Markdown

from sjade.course.experiments import EXPERIMENTS
from sjade.course.figures.experiments import plot_experiment
from sjade.course.outcomes import results_of


def show_code(*steps: Any) -> Markdown:
    """The source of the very functions that make the results."""
    sources = [textwrap.dedent(inspect.getsource(inspect.unwrap(step))) for step in steps]
    return Markdown("```python\n" + "\n\n".join(sources) + "```")


def show_experiment(name: str, budget: int | None = None) -> go.Figure:
    """The shipped results of one of `EXPERIMENTS`, at their end or at an earlier `budget`."""
    results = results_of(name)
    return plot_experiment(results, EXPERIMENTS[name].title, budget)
