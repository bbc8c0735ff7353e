"""Characters beyond the round: their making, qualities, checks, scars and growth."""
