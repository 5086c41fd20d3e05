"""`python -m featsift`."""

from featsift.cli import main

main(prog_name="featsift")
