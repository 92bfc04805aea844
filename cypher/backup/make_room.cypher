// These are written outside the workspace's lock, so one may have come since the restore began.
UNWIND $ids AS id
CALL (id) { MATCH (n:SyncState {id: id}) DELETE n }
CALL (id) { MATCH (n:Delivery {id: id}) DELETE n }
CALL (id) { MATCH (n:Feedback {id: id}) DELETE n }
