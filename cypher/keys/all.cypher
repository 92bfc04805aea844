// Every key, unless they are still as the `known` mark says. Keys are only added, revoked or deleted.
OPTIONAL MATCH (k:ApiKey)
WITH collect(k) AS found, [count(k), count(k.revoked_at), coalesce(sum(k.created_at % 1000000007), 0)] AS mark
RETURN mark, CASE WHEN mark = $known THEN null ELSE [k IN found | properties(k)] END AS found
