"""Scenarios and sheets as people write them: in files, in forms and as typed text.
Code that reads or writes such content belongs here, and knows no particular game.
"""
