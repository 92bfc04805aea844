// Who holds a lease, and until when. Nobody holds one that has lapsed.
MATCH (l:Lease {id: $index})
WHERE l.holder IS NOT NULL AND l.expires_at >= timestamp() * 1000
RETURN l.holder AS holder, l.expires_at AS expires_at
