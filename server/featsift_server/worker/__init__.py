"""The process in which plugins run, so that a crash or a hang costs one run. The server itself imports none of them."""
