// Edges from a backup. Their types travel as values. Each end is an entity's id, or another node's element id.
UNWIND $rows AS row
CALL (row) {
  MATCH (a:Entity {id: row.start}) RETURN a
  UNION ALL
  UNWIND row.start_element AS element MATCH (a) WHERE elementId(a) = element RETURN a
}
CALL (row) {
  MATCH (b:Entity {id: row.end}) RETURN b
  UNION ALL
  UNWIND row.end_element AS element MATCH (b) WHERE elementId(b) = element RETURN b
}
WITH row, a, b WHERE a.workspace_id = $workspace AND b.workspace_id = $workspace
CREATE (a)-[r:$(row.type)]->(b)
SET r = row.properties
RETURN count(*) AS created
