// What a model has already replied.
UNWIND $ids AS id
MATCH (r:Reply {id: id})
RETURN id, r.reply_json AS reply
