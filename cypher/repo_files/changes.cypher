// The commits that changed each file or folder, with their dates and credit. A file's last commit comes first, since
// a later one may have been discarded by a merge.
UNWIND range(0, size($paths) - 1) AS place
WITH place, $paths[place] AS asked
CALL (asked) {
  CALL (asked) {
    MATCH (f:RepoFile {workspace_id: $workspace, key: asked.key}) WHERE f.path = asked.path RETURN f
    UNION ALL
    MATCH (f:RepoFile) WHERE f.workspace_id = $workspace AND f.key STARTS WITH asked.key + '/' RETURN f
  }
  WITH f WHERE f.repo_id = asked.repo
  // In the past, a file that has since moved had the changes that are now kept under its new name.
  OPTIONAL MATCH (moved:RepoFile {id: f.moved_to_id}) WHERE f.deleted_at > $asOf
  UNWIND [f, moved] AS log
  WITH DISTINCT log AS f WHERE f IS NOT NULL
  UNWIND range(0, size(f.commit_ids) - 1) AS i
  WITH f.commit_ids[i] AS id, f.dates[i] AS at, sum(f.shares[i]) AS credit, min(i) AS position,
    max(f.path = asked.path AND f.commit_ids[i] = coalesce(f.last_commit_id, '')) AS is_last
  WHERE $asOf IS NULL OR at <= $asOf
  MATCH (c:Entity {id: id})
  WHERE c.removed_at IS NULL AND @visible(c)
  WITH id, at, credit ORDER BY is_last DESC, at DESC, position, id LIMIT $limit
  RETURN collect([id, at, credit]) AS changes
}
RETURN place, changes
