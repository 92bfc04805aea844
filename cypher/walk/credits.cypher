// The credit for each of these documents, whatever it is about. A routine commit has none, and a page's authors share one.
UNWIND $ids AS id
MATCH (work:Entity {id: id})
WHERE work.workspace_id = $workspace AND @visible(work)
WITH id, work,
  [(work)-[r:PART_OF]->(:Entity {type: 'repo'}) WHERE r.retracted_at IS NULL AND @visible(r) | r.weight][0] AS credit,
  COUNT { (work)-[r:AUTHORED_BY]->() WHERE r.retracted_at IS NULL AND @holds(r, $asOf) AND @visible(r) } AS authors
RETURN id, CASE WHEN work.type = 'commit' OR authors = 0 THEN coalesce(credit, 1.0) ELSE 1.0 / authors END AS credit
