// Delete files that a rewritten history no longer has.
UNWIND $ids AS id
MATCH (f:RepoFile {id: id})
DELETE f
