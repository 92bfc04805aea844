// Record an import's new state under the next number, unless it has been erased.
MATCH (c:ImportCounter {id: $workspace})
SET c.locked_at = timestamp()
WITH c
MATCH (i:Import {id: $id})
SET c.seq = c.seq + 1
SET i += $fields, i.seq = c.seq, i.alive_until = timestamp() * 1000 + $length
