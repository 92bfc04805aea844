// Up to two of the repositories whose files are stored.
MATCH (r:Entity)
USING INDEX r:Entity(workspace_id, sort_key)
WHERE r.workspace_id = $workspace AND r.sort_key STARTS WITH 'repo ' AND ($repo IS NULL OR r.id = $repo)
  AND @visible(r) AND EXISTS { (:RepoFile {repo_id: r.id}) }
RETURN properties(r) AS repository LIMIT 2
