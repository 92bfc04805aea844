// Whether a workspace has a node of any label but these.
RETURN EXISTS {
  MATCH (n) WHERE n.workspace_id = $workspace AND none(label IN labels(n) WHERE label IN $left_out)
} AS found
