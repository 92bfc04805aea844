// The evidence that stands for these records of a source.
UNWIND $ids AS id
MATCH (e:Evidence {record_id: id})
RETURN collect({evidence: properties(e)}) AS all_rows
