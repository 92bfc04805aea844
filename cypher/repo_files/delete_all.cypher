// Delete every file of these repositories.
UNWIND $ids AS id
MATCH (f:RepoFile {repo_id: id})
DELETE f
