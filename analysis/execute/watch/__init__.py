"""Watch generated code as it runs: which rows it uses, and what may make its result wrong.

The code is rewritten to pass each of its own operations through a `Watch`; pandas is not changed.
Code can evade or forge all of this, so it guards against mistakes and never against attacks.
"""
