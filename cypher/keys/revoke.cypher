// The node stays, so that a gateway whose last key is revoked still asks for one.
MATCH (k:ApiKey {id: $id})
SET k.revoked_at = coalesce(k.revoked_at, $now)
RETURN properties(k) AS key
