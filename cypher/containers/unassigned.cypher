// The documents that came from exports that do not say what was private, by origin and container.
MATCH (d:Entity)
USING INDEX d:Entity(workspace_id, origin)
WHERE d.workspace_id = $workspace AND d.origin IS NOT NULL AND d.unassigned
RETURN d.origin AS origin, d.container AS container, d.granted AS granted, collect(d.id) AS ids,
  count(CASE WHEN d.removed_at IS NULL THEN 1 END) AS documents
ORDER BY origin
