// The aliases of these entities that have not been searched for in their holder's present state.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
MATCH (a:Alias {entity_id: id})
WHERE a.phrase IS NOT NULL
WITH a, e, reduce(
  state = coalesce(e.canonical_id, '') + toString(e.removed_at IS NULL) + toString(e.version_id IS NULL),
  name IN coalesce(e.audience, []) + ['/'] + coalesce(a.audience, []) | state + ' ' + name
) AS state
WHERE a.searched_as IS NULL OR a.searched_as <> state
WITH a.id AS id, a.phrase AS phrase, e.version_id IS NOT NULL AS is_title, state
RETURN collect({id: id, phrase: phrase, is_title: is_title, state: state}) AS all_rows
