// Evidence by id.
UNWIND $ids AS id
MATCH (e:Evidence {id: id})
RETURN properties(e) AS evidence
