// All evidence that names one of these entities as an end.
UNWIND $ids AS id
CALL (id) {
  MATCH (e:Evidence {from_id: id}) RETURN e
  UNION
  MATCH (e:Evidence {to_id: id}) RETURN e
}
RETURN DISTINCT properties(e) AS evidence
