"""The engine at work with no socket and no store: for rehearsals, forecasts and checks."""
