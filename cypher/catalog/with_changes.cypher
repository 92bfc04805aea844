// The ids of the entities, and of the commits and pull requests that touch them.
UNWIND [e.id] + COLLECT {
  MATCH (e)<-[t:TOUCHES_COMPONENT]-(change)
  WHERE t.retracted_at IS NULL AND @holds(t, $now) AND @visible(t, change)
  RETURN change.id
} AS id
RETURN collect(DISTINCT id) AS ids
