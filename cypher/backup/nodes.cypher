// Every node of a workspace, whatever its label. One that has edges and is no entity gets a name for them to use.
MATCH (n)
WHERE n.workspace_id = $workspace AND none(label IN labels(n) WHERE label IN $left_out)
RETURN labels(n) AS labels, properties(n) AS properties,
  CASE WHEN NOT n:Entity AND EXISTS { (n)--() } THEN elementId(n) END AS ref
