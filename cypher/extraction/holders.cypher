// Some of the entities that have each alias key, or each phrase that follows a space.
UNWIND $keys AS key
CALL (key) {
  WITH key WHERE NOT key STARTS WITH ' '
  MATCH (a:Alias {workspace_id: $workspace, key: key}) RETURN a LIMIT $limit
  UNION ALL
  WITH key WHERE key STARTS WITH ' '
  MATCH (a:Alias {workspace_id: $workspace, phrase: substring(key, 1)}) RETURN a LIMIT $limit
}
MATCH (holder:Entity {id: a.entity_id})
MATCH (e:Entity {id: coalesce(holder.canonical_id, holder.id)})
WHERE e.removed_at IS NULL AND e.latent IS NULL AND e.text IS NULL
RETURN key, a.value AS alias, a.alias_type AS alias_type, properties(e) AS entity,
  [groups IN [a.audience, holder.audience, e.audience] WHERE groups IS NOT NULL] AS audiences
