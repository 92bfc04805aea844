// The number of the workspace's latest import state, and whether a running import's process has stopped sending heartbeats.
OPTIONAL MATCH (c:ImportCounter {id: $workspace})
RETURN coalesce(c.seq, 0) AS seq, EXISTS {
  MATCH (i:Import {workspace_id: $workspace, status: 'running'}) WHERE i.alive_until < timestamp() * 1000
} AS silent
