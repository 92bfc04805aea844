// The aliases of each entity, and the distinct audiences and alias ids of its evidence. Mentions do not count.
UNWIND $ids AS id
RETURN id, COLLECT { MATCH (a:Alias {entity_id: id}) RETURN properties(a) } AS aliases, COLLECT {
  MATCH (e:Evidence {from_id: id}) WHERE e.effect IS NULL AND e.mentioned_id IS NULL RETURN e {.audience, .alias_ids} AS support
  UNION
  MATCH (e:Evidence {to_id: id}) WHERE e.effect IS NULL AND e.mentioned_id IS NULL RETURN e {.audience, .alias_ids} AS support
} AS support
