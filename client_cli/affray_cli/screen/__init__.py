"""The full-screen mode.

Its widgets are app, desk, entry, page and replay; foresight is what the desk says of a line. The rest draw a
view as Rich renderables, with the marks in ink.
"""
