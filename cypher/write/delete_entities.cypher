// Erase entities with their aliases, review items, versions, chunks, a model's replies and every edge, retracted or not.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
CALL (id) { MATCH (w:Wording {id: id}) DELETE w }
CALL (id) { MATCH (a:Alias {entity_id: id}) DELETE a }
CALL (id) { MATCH (i:ReviewItem {from_id: id}) DELETE i }
CALL (id) { MATCH (i:ReviewItem {to_id: id}) DELETE i }
CALL (id) { MATCH (s:SqlRow {subject_id: id}) DELETE s }
CALL (id) { MATCH (s:SqlRow {object_id: id}) DELETE s }
CALL (e) { MATCH (f:RepoFile {repo_id: e.id}) WHERE e.type = 'repo' DELETE f }
CALL (id) { MATCH (j:ExtractJob {id: id}) DELETE j }
CALL (id) {
  MATCH (v:Version {document_id: id})
  CALL (v) {
    MATCH (c:Chunk {version_id: v.id})
    CALL (c) { MATCH (r:Reply {workspace_id: c.workspace_id, chunk_hash: c.chunk_hash}) DELETE r }
    DELETE c
  }
  DELETE v
}
DETACH DELETE e
