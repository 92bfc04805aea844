// Store an event, unless it has come before.
MERGE (d:Delivery {id: $id})
ON CREATE SET d += $fields, d.status = 'pending', d.attempts = 0, d.receipt = $receipt
RETURN d.receipt = $receipt AS new
