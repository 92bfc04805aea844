"""What Neo4j holds for extraction by a language model: its queue, its cache, and the evidence that it makes."""
