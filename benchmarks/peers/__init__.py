"""Throughline beside its peers, and beside itself at ten times the size. `python -m benchmarks.peers --help`."""
