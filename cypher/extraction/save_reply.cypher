// Keep a model's reply, unless its chunk has been erased meanwhile.
MATCH (c:Chunk {id: $chunk})
MERGE (r:Reply {id: $id})
SET r.workspace_id = $workspace, r.chunk_hash = c.chunk_hash, r.reply_json = $reply, r.created_at = $now
