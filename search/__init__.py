"""Models, the indexes, the indexer and the search pipeline."""
