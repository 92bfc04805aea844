// Mark the imports with no recent heartbeat as interrupted, each with its own number. Read the counter under its lock.
MATCH (c:ImportCounter {id: $workspace})
SET c.locked_at = timestamp()
WITH c
WITH c, c.seq AS before, COLLECT {
  MATCH (i:Import {workspace_id: $workspace, status: 'running'}) WHERE i.alive_until < timestamp() * 1000
  RETURN i
} AS silent
CALL (before, silent) {
  UNWIND range(1, size(silent)) AS number
  WITH silent[number - 1] AS i, number
  SET i.status = 'interrupted', i.seq = before + number
}
SET c.seq = before + size(silent)
RETURN c.seq AS seq
