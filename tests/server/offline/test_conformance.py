import pytest

from affray_server.engine.plugins import rulesets
from affray_server.offline.conformance import CHECKS


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda ruleset: ruleset.id)
@pytest.mark.slow
def test_every_registered_ruleset_conforms(ruleset, check, seed):
    check(ruleset, seed)
