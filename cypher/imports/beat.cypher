// Say that an import's process is alive, by the database's clock.
MATCH (i:Import {id: $id})
SET i.alive_until = timestamp() * 1000 + $length
RETURN i.status AS status
