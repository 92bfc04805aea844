// Note that the documents have been searched for these aliases.
UNWIND $rows AS row
MATCH (a:Alias {id: row[0]})
SET a.searched_as = row[1]
