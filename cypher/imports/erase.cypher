// Forget a workspace's imports: all of them, or those that wrote to an origin or a source. Its counter stays.
MATCH (i:Import)
WHERE i.workspace_id = $workspace AND i.seq > 0
  AND (coalesce($origin, $source) IS NULL OR $origin IN i.origins OR $source = i.kind OR $source IN i.sources)
DELETE i
