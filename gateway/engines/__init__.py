"""Fetches, starts and supervises the engines for which the settings give no URL."""
