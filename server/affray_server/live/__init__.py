"""The tables that are in play: they take moves, store them, and show them. They know no socket.

A move goes from `table.py` to `broadcast.py`.
"""
