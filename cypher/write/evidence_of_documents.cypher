// All evidence that cites these documents.
UNWIND $ids AS id
MATCH (e:Evidence {document_id: id})
RETURN properties(e) AS evidence
