"""be67: old-school d20 in a sixties grindhouse, where initiative is paid out in Tokens."""

from affray_server.rulesets.be67.ruleset import Be67

RULESET = Be67()
