"""`jade-screen`, the default of `minimize`. Start at `search.py`."""
