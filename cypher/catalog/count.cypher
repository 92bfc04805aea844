// How many entities pass a filter.
<start>
WITH e WHERE <passes>
RETURN count(*) AS entities
