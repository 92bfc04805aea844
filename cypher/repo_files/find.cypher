// For each repository that has a path, now, at an instant or ever: the file itself, or one of the files in the folder.
CALL () {
  MATCH (f:RepoFile {workspace_id: $workspace, key: $key}) RETURN f
  UNION ALL
  MATCH (f:RepoFile) WHERE f.workspace_id = $workspace AND f.key STARTS WITH $key + '/' RETURN f
}
WITH f
WHERE ($repo IS NULL OR f.repo_id = $repo) AND ($ever OR (
  (f.deleted_at IS NULL OR f.deleted_at > $asOf) AND ($asOf IS NULL OR coalesce(f.added_at, $asOf) <= $asOf)
  AND size([at IN coalesce(f.gaps, []) WHERE at <= $asOf]) % 2 = 0
))
WITH f.repo_id AS id, min(f.path) AS path
MATCH (r:Entity {id: id})
WHERE @visible(r)
RETURN properties(r) AS repository, path ORDER BY r.name, id
