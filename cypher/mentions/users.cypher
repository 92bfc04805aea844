// The scanned documents that hold each phrase.
UNWIND $asked AS asked
RETURN asked[0] AS phrase, COLLECT {
  CALL db.index.fulltext.queryNodes('wording', asked[1], {limit: asked[2]}) YIELD node
  RETURN node.id
} AS ids
