// Whether an index has entities that are still to be queued, of one workspace or of any.
RETURN EXISTS { (r:Refill {index: $index}) WHERE $workspace IS NULL OR r.within IN ['', $workspace] } AS refilling
