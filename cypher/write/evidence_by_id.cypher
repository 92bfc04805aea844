// Evidence by id.
UNWIND $ids AS id
MATCH (e:Evidence {id: id})
RETURN collect({evidence: properties(e)}) AS all_rows
