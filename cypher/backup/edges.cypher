// Every edge between those nodes, whatever its type.
MATCH (a)
WHERE a.workspace_id = $workspace AND none(label IN labels(a) WHERE label IN $left_out)
CALL (a) {
  MATCH (a)-[r]->(b)
  WHERE b.workspace_id = $workspace AND none(label IN labels(b) WHERE label IN $left_out)
  RETURN r, b
}
RETURN type(r) AS type, properties(r) AS properties,
  CASE WHEN a:Entity THEN a.id ELSE elementId(a) END AS start, CASE WHEN b:Entity THEN b.id ELSE elementId(b) END AS end
