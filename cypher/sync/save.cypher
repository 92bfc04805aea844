// Record a run's progress, unless an erasure has reset the source or another run has taken over.
MATCH (s:SyncState {id: $id})
SET s.name = s.name
WITH s WHERE s.run = $run
SET s += $fields
RETURN s.id AS id
