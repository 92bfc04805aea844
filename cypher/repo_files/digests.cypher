// A repository's stored files, each with the hash of what is stored.
MATCH (f:RepoFile {repo_id: $repo})
RETURN f.path AS path, f.digest AS digest
