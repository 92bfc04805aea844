// What publicly supersedes each entity, earliest first. `manual` is whether a person said or accepted it.
UNWIND $ids AS id
MATCH (old:Entity {id: id})
RETURN id, COLLECT {
  MATCH (old)<-[r:SUPERSEDES]-(new)
  WHERE r.retracted_at IS NULL AND r.audience IS NULL AND new.audience IS NULL AND coalesce(r.until, $now + 1) > $now
  WITH new, r, coalesce(r.since, new.occurred_at, r.created_at) AS at
  RETURN {id: new.id, at: at, manual: r.detected_by = 'manual' OR EXISTS {
    MATCH (v:Evidence {relationship_id: r.fact_id}) WHERE v.effect = 'accepts' AND v.retracted_at IS NULL
  }} ORDER BY at, new.id
} AS superseders
