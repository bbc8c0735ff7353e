"""The one kind of error that is meant for people to read."""


class AffrayError(Exception):
    """Something a person can put right. Its text names the cause and, where there is one, the fix."""


class Refused(AffrayError):
    """An answer, command or request was turned down, and nothing changed."""
