// An event has been processed. Its id stays, so that a repeat is known.
MATCH (d:Delivery {id: $id})
SET d.status = 'done', d.due_at = $now
REMOVE d.body, d.error
