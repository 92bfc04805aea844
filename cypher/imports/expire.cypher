// Delete some of the imports whose process was last heard of too long ago.
MATCH (i:Import)
WHERE i.alive_until < timestamp() * 1000 - $age
WITH i LIMIT $limit
DELETE i
RETURN count(*) AS deleted
