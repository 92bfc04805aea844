// The first edges of the types that have no index.
MATCH (n)<edge>(far)
WHERE @follows(r, $after) AND @selected(r, far)
RETURN r ORDER BY r.recency, r.id LIMIT $limit
