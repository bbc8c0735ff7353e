"""A table's log: its stored format and upgrades, and all that is read back from it, such as replays,
exports and audits. Code that only decides or shows the present belongs elsewhere.
"""
