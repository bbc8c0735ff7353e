"""Affray's server: the engine, the games, the store and the sockets."""
