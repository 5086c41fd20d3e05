"""The service: `rpc` takes calls, `ingest` reads files, `runs` does the work, `storage` keeps it all."""
