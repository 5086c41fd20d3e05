"""From a table and settings to a result. Knows no gRPC, protobuf or SQL."""
