"""The built-in games. Each is found through its entry point, like anybody else's."""
