"""Everything that needs a socket or a running event loop: HTTP, connections, and the tables that are in play.

Rules, views and stored formats live elsewhere. A command goes from `handler` to `table` to `broadcast`.
"""
