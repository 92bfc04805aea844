// The rows of one origin.
MATCH (s:SqlRow)
USING INDEX s:SqlRow(workspace_id, sql_id)
WHERE s.workspace_id = $workspace AND s.sql_id IS NOT NULL AND s.origin = $origin
RETURN collect([s.table, s.sql_id, s.id]) AS rows
