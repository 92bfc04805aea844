// What the indexes should hold for each entity: every chunk of every version, or one entry for the entity itself.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WHERE e.canonical_id IS NULL AND e.placeholder IS NULL
// A placeholder only spells one of its aliases again, and joins it with no index job.
CALL (e) {
  UNWIND [e] + COLLECT { MATCH (m:Entity {canonical_id: e.id}) WHERE m.placeholder IS NULL RETURN m } AS member
  MATCH (a:Alias {entity_id: member.id})
  WITH a, coalesce(a.audience, member.audience) AS audience
  WHERE audience IS NULL OR audience = e.audience
  WITH DISTINCT a.value AS name ORDER BY name LIMIT 50
  RETURN collect(name) AS names
}
// Every speaker or co-author that a version names. A filter on a person is widened to these ids, whatever their names.
CALL (e) {
  MATCH (e)-[r:AUTHORED_BY]->()
  WITH DISTINCT e, r.fact_id AS fact
  MATCH (said:Evidence {relationship_id: fact}) USING INDEX said:Evidence(relationship_id)
  WHERE said.asserted_by = e.id AND said.retracted_at IS NULL
  MATCH (person:Entity {id: said.to_id})
  WITH said.version_id AS version, collect(DISTINCT person.source_id) AS ids
  RETURN collect({version: version, ids: ids}) AS writers
}
WITH id, e {.workspace_id, entity_id: e.id, .type, .source, .audience, names: names} AS entity,
  CASE WHEN e.version_id IS NULL
    THEN [{
      id: e.id, title: e.name, text: coalesce(e.text, ''), state: coalesce(e.stance, e.status),
      labels: [label IN [e.domain, e.belief_type] WHERE label IS NOT NULL], occurred_at: e.occurred_at,
      valid_from: coalesce(e.occurred_at, e.since, $dawn), valid_until: coalesce(e.removed_at, e.archived_at)
    }]
    ELSE COLLECT {
      MATCH (v:Version {document_id: e.id})
      WITH v, [a IN [v.author_id, v.author_display_name, v.author_handle] WHERE a IS NOT NULL] AS own,
        coalesce(head([one IN writers WHERE one.version = v.id | one.ids]), []) AS others
      MATCH (c:Chunk {version_id: v.id})
      RETURN c {
        .id, chunk_id: c.id, .chunk_index, text: coalesce(c.readable, c.text), .section_label, .parent_labels,
        .valid_from, valid_until: c.superseded_at, .earlier_windows, audience: coalesce(c.audience, e.audience),
        title: v.title, labels: v.labels, state: v.state, occurred_at: coalesce(c.occurred_at, v.occurred_at),
        authors: own + [a IN others WHERE NOT a IN own]
      }
    }
  END AS entries
RETURN collect({id: id, entity: entity, entries: entries}) AS all_rows
