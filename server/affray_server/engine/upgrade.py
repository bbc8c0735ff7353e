"""How a ruleset says that what it stores has changed shape."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Plain = Any  # a stored value: a struct is a dict of its fields, and a tuple is a list


class Upgrade(NamedTuple):
    """Pure functions from one version's stored values to the next one's. Each gets a copy to change.

    A function in `facts` gets a value, and all the values about the same subject by kind. One in `steps`
    gets a step wherever it is stored, with its tag under "step". None removes the fact or the step.
    """

    facts: Mapping[str, Callable[[Plain, Mapping[str, Plain]], Plain]] = {}  # by the name of a kind
    steps: Mapping[str, Callable[[Plain], Plain]] = {}  # by tag
