// New edges, each of its own native type.
UNWIND $rows AS row
MATCH (a:Entity {id: row.from_id})
MATCH (b:Entity {id: row.to_id})
CREATE (a)-[r:$(row.relationship_type)]->(b)
SET r = row
