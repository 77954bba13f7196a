"""`python -m service.cli` is the `manyarms` command."""

from service.cli import main

main()
