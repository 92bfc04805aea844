// The containers, of any workspace, whose new audience has not reached all their records.
MATCH (c:Container)
WHERE c.pending IS NOT NULL
MATCH (w:Workspace {id: c.workspace_id})
WHERE w.restoring IS NULL
RETURN properties(c) AS container
