// Lock the workspace and count a step of its restore. No row comes back if another restore has taken over.
MATCH (w:Workspace {id: $workspace})
SET w.locked_at = $now
WITH w WHERE w.restoring = $token
WITH w, w.restore_step AS last
SET w.restore_step = $step
RETURN last
