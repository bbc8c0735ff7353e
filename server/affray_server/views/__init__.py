"""What each viewer is sent: pieces rendered from that viewer's facts, cached, and compared to make patches.

Nothing here does I/O or changes a table.
"""
