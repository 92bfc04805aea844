// Take edges off the record, or narrow who may see those that already are. What they say stays as it was.
UNWIND $rows AS row
MATCH ()-[r]->()
WHERE elementId(r) = row.element
SET r.retracted_at = row.retracted_at, r.audience = row.audience
