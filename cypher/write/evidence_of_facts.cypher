// All evidence of these facts.
UNWIND $ids AS id
MATCH (e:Evidence {relationship_id: id})
RETURN properties(e) AS evidence
