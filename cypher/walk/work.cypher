// For each thing and its parts: the latest work on them, the parts themselves included, with its credit from 0 to 1.
// A repository's file counts through the commits that changed it, and not through its own authors.
UNWIND $parts AS parts
CALL (parts) {
  CALL (parts) {
    UNWIND parts[1] AS id
    MATCH (part:Entity {id: id})
    WHERE part.workspace_id = $workspace AND @visible(part)
    OPTIONAL MATCH (f:RepoFile {workspace_id: $workspace, key: toLower(substring(part.source_id, size(part.origin) + 1))})
    WHERE part.source = 'git' AND part.type IN ['doc', 'file'] AND EXISTS { (:Entity {id: f.repo_id, origin: part.origin}) }
    UNWIND CASE WHEN f IS NULL THEN [[id, 1.0, $asOf]]
      ELSE [i IN range(0, size(f.shares) - 1) | [f.commit_ids[i], f.shares[i], f.dates[i]]] END AS one
    RETURN one[0] AS work, one[1] AS credit, one[2] AS at, 0 AS scanned
    UNION ALL
    UNWIND parts[1] AS id
    MATCH (part:Entity {id: id})<-[r:TOUCHES_COMPONENT|PART_OF|IMPLEMENTS|RESOLVES]-(work:Document)
    WHERE part.workspace_id = $workspace AND coalesce(r.weight, 1) > 0 AND (work.source <> 'git' OR work.type = 'commit')
      AND @known(r) AND @holds(r, $asOf) AND @visible(r, work)
    RETURN work.id AS work, coalesce(r.weight, 1.0) AS credit, coalesce(r.since, r.created_at) AS at, 1 AS scanned LIMIT $scan
  }
  WITH work, sum(credit) AS credit, max(at) AS at, sum(scanned) AS scanned WHERE credit > 0
  WITH work, credit, scanned ORDER BY at DESC LIMIT $limit + 1
  RETURN collect([work, CASE WHEN credit > 1 THEN 1.0 ELSE credit END]) AS work, sum(scanned) AS scanned
}
RETURN parts[0] AS id, work[..$limit] AS work, size(work) <= $limit AND scanned < $scan AS complete
