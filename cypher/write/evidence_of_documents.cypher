// All evidence that cites these documents.
UNWIND $ids AS id
MATCH (e:Evidence {document_id: id})
RETURN collect({evidence: properties(e)}) AS all_rows
