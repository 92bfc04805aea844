// Remember that documents were removed at their source, or erased. The id is a hash of the key.
UNWIND $rows AS row
MERGE (t:Tombstone {id: row.id})
SET t = row, t.workspace_id = $workspace
