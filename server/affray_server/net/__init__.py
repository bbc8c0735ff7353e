"""Sockets and HTTP: who may connect, and what each message asks for.

A command goes from `handler.py` to its table, in `live/`.
"""
