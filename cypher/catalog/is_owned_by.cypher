// This is one of the entity's owners now, its own or inherited.
EXISTS {
  MATCH (e) <inherits>{0,<depth>} ()-[o:OWNED_BY]->(owner)
  WHERE owner.id = <owner> AND o.retracted_at IS NULL AND @holds(o, $now) AND @visible(o, owner)
}
