"""A forecast: the bots play one fight out many times, on the real rules, in worker processes."""
