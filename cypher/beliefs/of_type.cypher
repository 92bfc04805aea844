// All beliefs of one type, whoever may read them.
MATCH (b:Belief {workspace_id: $workspace, belief_type: $type})
RETURN properties(b) AS belief
