// What may tie each entity to others: its identifying aliases, and the entities that are now merged into it.
UNWIND $ids AS id
WITH id,
  COLLECT { MATCH (a:Alias {entity_id: id}) WHERE a.identifies RETURN a {.alias_type, .key, .audience, .former} } AS aliases,
  COLLECT { MATCH (m:Entity {canonical_id: id}) RETURN m.id } AS members
RETURN collect({id: id, aliases: aliases, members: members}) AS all_rows
