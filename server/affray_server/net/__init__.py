"""The server: sockets in, stored commits and patches out.

A command goes one way: the `conversation` decodes it, the `table` has the engine decide it, the `event_log`
stores it, and the `broadcaster` has each `feed` send its patch.

    coming in   server, http, readiness, addresses, doorman, share, connection, frames, visit, conversation
    who it is   links, admission, reissuing, reclaiming, company
    a table     hall, table, ledger, timekeeper, pilot, trouble, chores, forecasts
    going out   stage, edition, feed, gallery
    requests    table_requests, host_requests, archive, importing, parcels, lessons
    hosting     settings, neighbours, keeping_up, tally, metrics
"""
