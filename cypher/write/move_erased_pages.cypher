// Note the id under which a source now holds each erased text. Returns those that have moved.
UNWIND $rows AS row
MATCH (t:Tombstone {id: row.id})
WHERE t.page <> row.page
SET t.page = row.page
RETURN t.id AS id
