// Write files whole, unless their repository has been erased.
MATCH (:Entity {id: $repo})
UNWIND $rows AS row
MERGE (f:RepoFile {id: row.id})
SET f = row
