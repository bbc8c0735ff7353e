"""The server: sockets in, stored commits and patches out.

A command goes one way: `visit` decodes it, the `table` has the engine decide it, the `ledger` stores it, and
the `stage` sends each feed its patch.

    coming in   server, http, readiness, addresses, doorman, share, connection, frames, visit
    who it is   links, admission, homecoming, company
    a table     hall, table, ledger, stage, feed, timekeeper, chores, forecasts
    requests    table_requests, host_requests, archive, importing, parcels, lessons
    hosting     settings, neighbours, keeping_up, tally, metrics
"""
