// Those of these documents that are still queued.
UNWIND $ids AS id
MATCH (:ExtractJob {id: id})
RETURN id
