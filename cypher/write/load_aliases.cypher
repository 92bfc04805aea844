// Aliases by id.
UNWIND $ids AS id
MATCH (a:Alias {id: id})
RETURN properties(a) AS alias
