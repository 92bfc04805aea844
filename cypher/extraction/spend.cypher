// Add to the tokens spent today, in all workspaces. The first SET locks the count before it is read.
MERGE (s:Spending {id: 'extraction'})
SET s.id = 'extraction'
WITH s
SET s.tokens = CASE WHEN s.day = $day THEN s.tokens ELSE 0 END + $tokens, s.day = $day
RETURN s.tokens AS tokens
