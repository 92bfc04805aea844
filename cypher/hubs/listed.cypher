// The conditions of walk/edge_page.
(r.recency > $after[0] OR r.recency = $after[0] AND r.id > $after[1])
  AND r.created_at <= $knownAt AND coalesce(r.retracted_at, $knownAt + 1) > $knownAt
  AND ($asOf IS NULL OR coalesce(r.since, $asOf) <= $asOf AND coalesce(r.until, $asOf + 1) > $asOf)
  AND r.confidence >= $minConfidence AND ($farTypes IS NULL OR far.type IN $farTypes)
  AND ($groups IS NULL OR all(x IN [r.audience, far.audience] WHERE x IS NULL OR any(g IN x WHERE g IN $groups)))
