// Whether each entity has an unretracted edge.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
RETURN id, EXISTS { MATCH (e)-[r]-() WHERE r.retracted_at IS NULL } AS linked
