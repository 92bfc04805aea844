// Delete aliases by id.
UNWIND $ids AS id
MATCH (a:Alias {id: id})
DELETE a
