"""Affray's terminal client, and the `affray` command."""
