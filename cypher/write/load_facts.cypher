// The evidence and the edges of each fact. With both ends bound, Neo4j reads from the end that has fewer edges.
UNWIND $facts AS fact
OPTIONAL MATCH (a:Entity {id: fact[1]})
OPTIONAL MATCH (b:Entity {id: fact[2]})
WITH fact[0] AS id,
  COLLECT { MATCH (e:Evidence {relationship_id: fact[0]}) RETURN properties(e) } AS evidence,
  COLLECT { MATCH (a)-[r]-(b) WHERE r.fact_id = fact[0] RETURN r {.*, element: elementId(r)} } AS edges
RETURN collect({id: id, evidence: evidence, edges: edges}) AS all_rows
