"""Parts that several games share and the engine has no business with: rounds, positions, timed effects."""
