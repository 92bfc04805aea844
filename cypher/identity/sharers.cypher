// The entities that hold one of these aliases, where more than one does.
UNWIND $aliases AS alias
CALL (alias) {
  MATCH (a:Alias {workspace_id: $workspace, key: alias[1]})
  WHERE a.alias_type = alias[0]
  WITH a LIMIT $limit
  RETURN collect(a.entity_id) AS ids
}
WITH ids WHERE size(ids) > 1
UNWIND ids AS id
RETURN DISTINCT id
