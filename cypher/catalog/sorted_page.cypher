// A page of the entities that pass a filter, in an order that no index has.
<start>
WITH e WHERE <passes>
WITH e, [<keys>] AS position
WHERE <follows>
WITH e, position ORDER BY <order> LIMIT $limit
RETURN properties(e) AS entity, position
