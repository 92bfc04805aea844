// The mark that an index was given when it was last filled.
MATCH (m:IndexMark {id: $place})
RETURN m.mark AS mark
