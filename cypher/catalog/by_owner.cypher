// Counts by owner. Entities with the same owners and containers are counted first, and share one walk upwards.
OPTIONAL MATCH (e)-[r:OWNED_BY|PART_OF]->(far)
WHERE r.retracted_at IS NULL AND @holds(r, $now) AND @visible(r) AND @visible(far)
WITH e, collect(CASE WHEN r:OWNED_BY THEN far END) AS own, collect(CASE WHEN r:PART_OF THEN far END) AS wholes
WITH own, CASE WHEN own = [] THEN wholes ELSE [] END AS wholes, count(*) AS alike
WITH alike, COLLECT {
  UNWIND own AS owner
  RETURN owner.id AS id
  UNION
  UNWIND wholes AS container
  MATCH (container) <inherits>{0,<depth>} ()-[o:OWNED_BY]->(owner)
  WHERE o.retracted_at IS NULL AND @holds(o, $now) AND @visible(o, owner)
  RETURN owner.id AS id
} AS owners
UNWIND CASE WHEN owners = [] THEN [null] ELSE owners END AS key
WITH key, sum(alike) AS entities
