// The entities that have an alias with each key, or with each phrase that follows a space.
// Identifying aliases come first, then real entities.
// Most of a query's phrases match no alias. They come grouped by their first two words, and are ruled out together.
UNWIND $keys AS group
WITH group WHERE group[0] = '' OR EXISTS {
  MATCH (a:Alias) USING INDEX a:Alias(workspace_id, phrase)
  WHERE a.workspace_id = $workspace AND a.phrase STARTS WITH group[0]
}
UNWIND group[1] AS key
WITH key WHERE CASE
  WHEN key STARTS WITH ' ' THEN EXISTS { (:Alias {workspace_id: $workspace, phrase: substring(key, 1)}) }
  ELSE EXISTS { (:Alias {workspace_id: $workspace, key: key}) }
END
CALL (key) {
  CALL (key) {
    WITH key WHERE NOT key STARTS WITH ' '
    MATCH (a:Alias {workspace_id: $workspace, key: key}) RETURN a
    UNION ALL
    WITH key WHERE key STARTS WITH ' '
    MATCH (a:Alias {workspace_id: $workspace, phrase: substring(key, 1)}) RETURN a
  }
  MATCH (holder:Entity {id: a.entity_id})
  MATCH (e:Entity {id: coalesce(holder.canonical_id, holder.id)})
  WHERE (e.removed_at IS NULL OR e.removed_at > $asOf) AND e.latent IS NULL
    AND ($type IS NULL OR e.type = $type) AND @visible(a, holder, e)
  WITH a, e LIMIT $scan
  WITH a, e, CASE WHEN a.former THEN 2 WHEN a.identifies THEN 0 WHEN a.alias_type IN ['short', 'llm'] THEN 2 ELSE 1 END AS rank
  ORDER BY rank, a.alias_type
  WITH e, min(rank) AS rank, head(collect(a.alias_type)) AS alias_type
  RETURN alias_type, e
  ORDER BY e.placeholder IS NOT NULL, e.removed_at IS NOT NULL, rank, toLower(e.name) <> key, e.version_id IS NOT NULL, e.id LIMIT $limit
}
RETURN key, alias_type, properties(e) AS entity
