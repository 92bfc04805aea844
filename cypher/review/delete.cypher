// Drop review items that no longer ask anything.
UNWIND $ids AS id
MATCH (i:ReviewItem {id: id})
DELETE i
