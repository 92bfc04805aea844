// How many documents a feed holds, counted up to a cap.
CALL () {
  <documents>
}
WITH DISTINCT d
WHERE <kept>
WITH d LIMIT $limit
RETURN count(d) AS documents
