// Ask that every entity be queued for an index, or start that again from the first.
MERGE (r:Refill {index: $index, within: coalesce($workspace, '')})
SET r.after = ''
