"""The benchmark's harness. It starts servers and the load generator (in load/), and reports."""
