"""The `manyarms` command. Each command imports what it needs, so that `--help` stays quick."""

import typer

from service.cli import processes

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None)
for command in (processes.serve, processes.worker, processes.migrate):
    app.command()(command)


def main() -> None:
    app(prog_name="manyarms")
