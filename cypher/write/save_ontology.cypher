// Store a workspace's additions to the ontology.
MATCH (w:Workspace {id: $workspace})
SET w.ontology_json = $ontology
