// Take or renew a lease, by the database's clock. The first SET locks the node before its holder is read.
MERGE (l:Lease {id: $index})
SET l.asked_by = $holder
WITH l, timestamp() * 1000 AS now
WITH l, now, l.holder IS NULL OR l.holder = $holder OR l.expires_at < now AS held
SET l.holder = CASE WHEN held THEN $holder ELSE l.holder END,
    l.expires_at = CASE WHEN held THEN now + $length ELSE l.expires_at END
RETURN held
