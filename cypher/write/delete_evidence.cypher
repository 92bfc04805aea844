// Erase evidence by id.
UNWIND $ids AS id
MATCH (e:Evidence {id: id})
DELETE e
