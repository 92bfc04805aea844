// Record a finished migration. The version never goes down.
MERGE (f:Format {id: 'throughline'})
SET f.version = CASE WHEN f.version > $version THEN f.version ELSE $version END
