// Replace the properties of the workspace's own node.
MATCH (w:Workspace {id: $workspace})
SET w = $properties
