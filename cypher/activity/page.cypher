// A page of a feed, the latest first and the undated last. Each document comes with its firmest tie, if it has one.
CALL () {
  <documents>
}
WITH d, r, coalesce(d.occurred_at, $dawn) AS at
WHERE (at < $after[0] OR at = $after[0] AND d.id > $after[1]) AND <kept>
WITH d, at, collect(r) AS ties ORDER BY at DESC, d.id LIMIT $limit
RETURN d.id AS id, at, head(COLLECT {
  UNWIND ties AS r
  RETURN properties(r) ORDER BY type(r) IN $passing, r.confidence DESC, r.id LIMIT 1
}) AS edge
ORDER BY at DESC, id
