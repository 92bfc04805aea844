// The files that a repository had at its last import.
MATCH (r:Entity {workspace_id: $workspace, origin: $origin})
WHERE r.type = 'repo'
MATCH (f:RepoFile {repo_id: r.id})
WHERE f.deleted_at IS NULL
RETURN f.path AS path
