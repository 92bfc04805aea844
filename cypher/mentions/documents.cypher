// The current version of each of these that is a document.
UNWIND $ids AS id
MATCH (d:Entity {id: id})
WHERE d.removed_at IS NULL
MATCH (v:Version {id: d.version_id})
WITH id, v.id AS version_id, v.text AS text, d.audience AS audience,
  EXISTS { MATCH (w:Wording {id: id}) WHERE w.version_id = v.id } AS is_worded
RETURN collect({id: id, version_id: version_id, text: text, audience: audience, is_worded: is_worded}) AS all_rows
