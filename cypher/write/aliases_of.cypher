// Each entity's stated aliases, without those that evidence only implies.
UNWIND $ids AS id
MATCH (a:Alias {entity_id: id})
WHERE a.implied IS NULL
RETURN properties(a) AS alias
