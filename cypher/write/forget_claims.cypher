// Let the versions whose claims name these entities make them anew, the next time that they are written.
UNWIND $ids AS id
CALL (id) {
  MATCH (e:Evidence {from_id: id}) RETURN e
  UNION
  MATCH (e:Evidence {to_id: id}) RETURN e
}
MATCH (v:Version {id: e.version_id})
WHERE e.asserted_by = e.document_id
REMOVE v.claims_hash
