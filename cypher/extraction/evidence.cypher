// What a model has read in these chunks of a document, on the record or not.
MATCH (e:Evidence {document_id: $document})
WHERE e.asserted_by = $by AND e.chunk_id IN $chunks
RETURN properties(e) AS evidence
