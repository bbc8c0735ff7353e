"""Many monsters as one entry for the GM: pasted in, assigned, declared at once, and drawn on the mandala."""
