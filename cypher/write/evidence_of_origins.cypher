// Some of the assertions that these origins made.
UNWIND $origins AS origin
MATCH (e:Evidence {workspace_id: $workspace, origin: origin})
RETURN properties(e) AS evidence LIMIT $limit
