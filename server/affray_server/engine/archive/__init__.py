"""A table's past: replays and stories of its fights, and the export that moves it whole."""
