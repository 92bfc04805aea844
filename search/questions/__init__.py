"""Understands a question, and answers it from the graph."""
