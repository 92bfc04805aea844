// Write review items whole.
UNWIND $rows AS row
MERGE (i:ReviewItem {id: row.id})
SET i = row
