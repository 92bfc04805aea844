// Stored files, whole.
UNWIND $ids AS id
MATCH (f:RepoFile {id: id})
RETURN properties(f) AS file
