// Aliases by id.
UNWIND $ids AS id
MATCH (a:Alias {id: id})
RETURN collect({alias: properties(a)}) AS all_rows
