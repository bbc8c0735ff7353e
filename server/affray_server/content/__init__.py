"""Scenarios and sheets as people write them: in files, in forms and as typed text."""
