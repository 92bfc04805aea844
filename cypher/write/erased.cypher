// Which of these keys were erased.
UNWIND $ids AS id
MATCH (t:Tombstone {id: id})
WHERE t.erased
RETURN id
