// Write entities whole, each with its second label if it has one.
UNWIND $rows AS row
MERGE (e:Entity {id: row.id})
SET e = row
FOREACH (_ IN CASE WHEN row.version_id IS NOT NULL THEN [1] END | SET e:Document)
FOREACH (_ IN CASE WHEN row.stance IS NOT NULL THEN [1] END | SET e:Statement)
FOREACH (_ IN CASE WHEN row.belief_type IS NOT NULL THEN [1] END | SET e:Belief)
