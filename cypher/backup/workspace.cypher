// The workspace's own node.
OPTIONAL MATCH (w:Workspace {id: $workspace})
RETURN coalesce(properties(w), {}) AS properties
