// The scanned documents that hold each phrase, on a server without the SEARCH clause, such as Neo4j 5.26.
UNWIND $asked AS asked
WITH asked[0] AS phrase, COLLECT {
  CALL db.index.fulltext.queryNodes('wording', asked[1], {limit: $limit}) YIELD node
  RETURN node.id
} AS ids
RETURN collect({phrase: phrase, ids: ids}) AS all_rows
