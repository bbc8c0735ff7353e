"""The server: sockets in, stored commits and patches out.

A command goes one way: `visit` decodes it, the `table` has the engine decide it, the `ledger` stores it, and
the `stage` sends each feed its patch.
"""
