// Remove the audiences that the operator gave to the origins inside another.
MATCH (c:Container {workspace_id: $workspace})
WHERE c.name STARTS WITH $prefix AND c.origin IS NULL AND c.granted IS NOT NULL
REMOVE c.granted
RETURN count(c) AS dropped
