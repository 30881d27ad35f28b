"""`jade-screen`, the default of `minimize`. Start at `attempt.py`."""
