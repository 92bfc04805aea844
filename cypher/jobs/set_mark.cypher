// Record an index's mark or, given none, forget it.
MERGE (m:IndexMark {id: $place})
SET m.mark = $mark
WITH m WHERE $mark IS NULL
DELETE m
