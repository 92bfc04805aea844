// Delete the keys that were revoked.
MATCH (k:ApiKey)
WHERE k.revoked_at IS NOT NULL
DELETE k
RETURN count(*) AS purged
