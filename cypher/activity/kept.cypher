// Part of a feed: whether it shows a document. Merged and removed ones have no sort key, and a repository's pages
// and manifests change only through its commits.
coalesce(d.occurred_at, $dawn) >= $since AND coalesce(d.occurred_at, $dawn) < $until
  AND d.sort_key IS NOT NULL AND (d.type = 'commit' OR d.source <> 'git')
  AND ($documentTypes IS NULL OR d.type IN $documentTypes) AND @visible(d)
  AND ($authors IS NULL OR EXISTS {
    MATCH (d)-[wrote:AUTHORED_BY]->(author)
    WHERE author.id IN $authors AND wrote.retracted_at IS NULL AND @holds(wrote, $asOf) AND @visible(wrote)
  })
