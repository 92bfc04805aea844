// Delete review items that are no longer needed.
UNWIND $ids AS id
MATCH (i:ReviewItem {id: id})
DELETE i
