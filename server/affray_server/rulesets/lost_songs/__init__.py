"""Lost Songs of the Nibelungs."""
