// The entity, or something that contains it, has an owner now.
EXISTS {
  MATCH (e) (()-[p:PART_OF]->(whole) WHERE p.retracted_at IS NULL AND @holds(p, $now) AND @visible(p, whole)){0,<depth>}
    ()-[o:OWNED_BY]->(owner)
  WHERE o.retracted_at IS NULL AND @holds(o, $now) AND @visible(o, owner)
}
