"""Mana, and what it buys: spells and cantrips."""
