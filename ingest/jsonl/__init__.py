"""Our own JSON Lines: documents, entities, statements and relationships from anywhere."""
