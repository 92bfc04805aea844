// The version of the stored format, or 0 in an empty database.
OPTIONAL MATCH (f:Format {id: 'throughline'})
RETURN coalesce(max(f.version), 0) AS version
