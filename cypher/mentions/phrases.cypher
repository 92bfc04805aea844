// The phrases of the aliases that are newer than an instant. Writes take turns, so none can commit with an older date.
// A restore brings older ones, so after it all are new.
OPTIONAL MATCH (w:Workspace {id: $workspace})
WITH coalesce(w.restored_at, 0) AS restored
WITH restored, CASE WHEN restored > $after THEN 0 ELSE $after END AS after
MATCH (a:Alias)
USING INDEX a:Alias(workspace_id, phrased_at)
WHERE a.workspace_id = $workspace AND a.phrased_at > after
RETURN collect(DISTINCT a.phrase) AS phrases, max(CASE WHEN restored > a.phrased_at THEN restored ELSE a.phrased_at END) AS latest
