"""Problems shaped like users' own, each in its own units and with its source.

Each group has a half that guided the design of `jade-screen` and a half that did not.
"""
