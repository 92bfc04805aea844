// The indexes that were made for hubs.
SHOW RANGE INDEXES YIELD name, state
WHERE name STARTS WITH 'hub_'
RETURN name, state
