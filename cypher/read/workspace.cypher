// The workspace's sequence number and its additions to the ontology.
OPTIONAL MATCH (w:Workspace {id: $workspace})
RETURN coalesce(w.seq, 0) AS seq, w.ontology_json AS ontology_json
