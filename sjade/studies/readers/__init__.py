"""Readers of other people's results. Each gives rows for `results.Results`."""
