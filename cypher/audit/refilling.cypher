// Whether some of a workspace's entities are still to be queued for an index.
RETURN EXISTS { (r:Refill {index: $index}) WHERE r.within IN ['', $workspace] } AS refilling
