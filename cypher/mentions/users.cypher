// The scanned documents that hold each phrase, on a server that has the SEARCH clause.
CYPHER 25
UNWIND $asked AS asked
WITH asked[0] AS phrase, COLLECT {
  MATCH (node:Wording) SEARCH node IN (FULLTEXT INDEX wording FOR asked[1] LIMIT $limit)
  RETURN node.id
} AS ids
RETURN collect({phrase: phrase, ids: ids}) AS all_rows
