"""Tests and tables, computed from results."""

from sjade.analysis.comparison import (
    archive_table,
    compare,
    effect_table,
    pairwise_table,
    saving_table,
    wilcoxon_table,
)
from sjade.analysis.curves import convergence, ecdf, quartiles, savings
from sjade.analysis.paper import table_one
from sjade.analysis.settings import confirmation_table, finalists, importance, response
from sjade.analysis.summaries import cec_table, friedman, journal_table
from sjade.analysis.table import Table

__all__ = [
    "Table",
    "archive_table",
    "cec_table",
    "compare",
    "confirmation_table",
    "convergence",
    "ecdf",
    "effect_table",
    "finalists",
    "friedman",
    "importance",
    "journal_table",
    "pairwise_table",
    "quartiles",
    "response",
    "saving_table",
    "savings",
    "table_one",
    "wilcoxon_table",
]
