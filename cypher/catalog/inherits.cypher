// One step from a part with no owner of its own up to what contains it.
((part)-[p:PART_OF]->(whole)
  WHERE p.retracted_at IS NULL AND @holds(p, $now) AND @visible(p, part, whole) AND NOT EXISTS {
    MATCH (part)-[held:OWNED_BY]->(nearer)
    WHERE held.retracted_at IS NULL AND @holds(held, $now) AND @visible(held, nearer)
  })
