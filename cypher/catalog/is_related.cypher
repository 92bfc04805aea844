// The entity has such a relationship now.
EXISTS {
  MATCH (e)<edge>(far)
  WHERE <far> AND r.retracted_at IS NULL AND @holds(r, $now) AND @visible(r) AND @visible(far)
}
