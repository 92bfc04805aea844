// Write rows whole, where what they stand for is stored.
UNWIND $rows AS row
MATCH (:Entity {id: row.subject_id})
WHERE row.object_id IS NULL OR EXISTS { (:Entity {id: row.object_id}) }
MERGE (s:SqlRow {id: row.id})
SET s = row
RETURN count(*) AS saved
