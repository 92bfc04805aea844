"""One module for each kind of source. `ingest.connector` says what they yield; `ingest.sources` lists them."""
