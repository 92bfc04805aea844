// Delete rows by id.
UNWIND $ids AS id
MATCH (s:SqlRow {id: id})
DELETE s
