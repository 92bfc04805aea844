// Of all workspaces. Neo4j keeps this count, so no node is read.
MATCH (n)
RETURN count(n) AS nodes
