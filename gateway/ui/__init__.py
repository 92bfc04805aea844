"""The web UI: building it from `ui/` in a checkout, and serving what was built."""
