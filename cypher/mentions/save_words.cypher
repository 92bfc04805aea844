// Keep the words of documents that are still there.
UNWIND $rows AS row
MATCH (:Entity {id: row.id})
MERGE (w:Wording {id: row.id})
SET w.workspace_id = $workspace, w.space = $space, w.version_id = row.version_id, w.words = row.words
