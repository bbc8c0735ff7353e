"""A table's log: its stored format and upgrades, and the replays, exports and audits made from it."""
