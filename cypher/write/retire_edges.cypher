// Retract edges, or narrow the audience of retracted ones. Their other properties stay.
UNWIND $rows AS row
MATCH ()-[r]->()
WHERE elementId(r) = row.element
SET r.retracted_at = row.retracted_at, r.audience = row.audience
