// Note what an event is about, so that erasure finds it.
MATCH (d:Delivery {id: $id})
SET d.subjects = $subjects, d.origins = $origins, d.sources = $sources, d.understood = $understood, d.read_at = $now
