// Whether an index has entities that are still to be queued.
RETURN EXISTS { (:Refill {index: $index}) } AS refilling
