// New versions. The workspace's lock makes sure that they are new.
UNWIND $rows AS row
CREATE (v:Version)
SET v = row
