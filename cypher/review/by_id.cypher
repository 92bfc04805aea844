// Review items by id, whoever may read them.
UNWIND $ids AS id
MATCH (i:ReviewItem {id: id})
RETURN properties(i) AS item
