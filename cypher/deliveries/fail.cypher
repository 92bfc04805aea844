// An attempt failed. The first SET locks the node before it is read, since an erasure may be taking its body.
MATCH (d:Delivery {id: $id})
SET d.attempts = d.attempts + 1
WITH d WHERE d.body IS NOT NULL
SET d.status = $status, d.due_at = $due_at, d.failed_at = $now, d.error = $error
