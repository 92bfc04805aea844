// The phrases of the aliases that are newer than an instant. Writes take turns, so none can commit with an older date.
MATCH (a:Alias)
USING INDEX a:Alias(workspace_id, phrased_at)
WHERE a.workspace_id = $workspace AND a.phrased_at > $after
RETURN collect(DISTINCT a.phrase) AS phrases, max(a.phrased_at) AS latest
