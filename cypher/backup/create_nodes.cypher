// Nodes from a backup. Their labels travel as values.
UNWIND $rows AS row
CREATE (n:$(row.labels))
SET n = row.properties
WITH n, row WHERE row.ref IS NOT NULL
RETURN row.ref AS ref, elementId(n) AS element
