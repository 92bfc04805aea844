// How many edges of some types an entity has in one direction, retracted or not.
MATCH (n:Entity {id: $id})
RETURN COUNT { (n)-[r:$any($types)]-() } AS edges
