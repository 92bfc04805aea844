"""Mentions: the names of known entities, found in documents' text."""
