// For each list of work and credit: who wrote or reviewed it, with their scores and latest edges.
UNWIND $work AS group
CALL (group) {
  UNWIND group[1] AS one
  MATCH (work:Entity {id: one[0]})-[r:AUTHORED_BY|REVIEWED_BY]->(person)
  WHERE work.workspace_id = $workspace AND @known(r) AND @holds(r, $asOf) AND @visible(work, r, person)
  WITH person, r, coalesce(r.since, work.occurred_at, r.created_at) AS at,
    one[1] * coalesce(r.weight, 1) * r.confidence * $weights[type(r)] AS worth
  WITH person, r, at, worth, 0.5 ^ (toFloat($now - at) / $halfLife) AS fresh ORDER BY at DESC, r.id
  WITH person, sum(worth * CASE WHEN fresh > 1 THEN 1 WHEN fresh < $floor THEN $floor ELSE fresh END) AS score,
    max(at) AS last, collect(r) AS edges
  RETURN collect([
    properties(person), score, size(edges), size([r IN edges WHERE type(r) = 'REVIEWED_BY']), last,
    [r IN edges[..$examples] | properties(r)]
  ]) AS people
}
RETURN group[0] AS id, people
