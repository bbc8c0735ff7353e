"""Shadow of the Demon Lord."""
