// Record that an import has begun. The first SET locks the workspace's counter, which puts all states in one order.
MERGE (c:ImportCounter {id: $workspace})
SET c.locked_at = timestamp()
WITH c
SET c.seq = coalesce(c.seq, 0) + 1
MERGE (i:Import {id: $id})
SET i += $fields, i.workspace_id = $workspace, i.seq = c.seq, i.alive_until = timestamp() * 1000 + $length
