"""Whole Cypher statements and numbered migrations, and their loader."""

from cypher.loader import Direction, migrations, statement

__all__ = ["Direction", "migrations", "statement"]
