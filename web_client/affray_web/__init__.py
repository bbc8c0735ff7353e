"""The built web client, as package data."""
