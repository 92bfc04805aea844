// Rewrite the metadata of edges, retracted or not.
UNWIND $rows AS row
MATCH (:Entity {id: row.from_id})-[r]->(:Entity {id: row.to_id})
WHERE r.id = row.id
SET r.metadata_json = row.metadata_json
