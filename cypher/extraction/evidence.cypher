// A model's evidence from these chunks of a document, retracted or not.
MATCH (e:Evidence {document_id: $document})
WHERE e.asserted_by = $by AND e.chunk_id IN $chunks
RETURN properties(e) AS evidence
