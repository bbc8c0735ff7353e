"""A Hypothesis strategy for dice that are mostly well formed, with every modifier in every company."""

from hypothesis import strategies as st


def _joined(*parts):
    return st.tuples(*(st.sampled_from(part) if isinstance(part, list) else part for part in parts)).map(
        "".join
    )


_dice = _joined(
    ["", "2", "3"],
    ["d1", "d2", "d4", "d6", "d20", "d66"],
    ["", "", "ro<3", "ro>0"],
    ["", "", "", "!", " echo"],
    ["", "", "kh1", "kl2", "dl1", "cs>=4", "cs=1", " adv"],
    ["", "[fire]"],
)
_terms = st.recursive(
    _dice | st.sampled_from(["0", "2", "-3"]),
    lambda terms: _joined(terms, ["+", "-", "*", "/"], terms) | _joined(["(", "-("], terms, [")"]),
    max_leaves=3,
)
expressions = _joined(_terms, ["", "", " 2 boons", " 1 bane", " to hit"])
