// Give up a lease, if it is still ours.
MATCH (l:Lease {id: $index})
SET l.asked_by = $holder
WITH l WHERE l.holder = $holder
REMOVE l.holder
