"""The `manyarms` command. Each command imports what it needs, so that `--help` stays quick."""

import io
import sys

import typer

from service.cli import datasets, experiments, processes, specs

app = typer.Typer(
    help="Run multi-armed bandit experiments. Try: manyarms run measure-use",
    no_args_is_help=True,
    add_completion=False,
    # Rich's help takes longer to import than all the rest.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(experiments.run)
app.command()(specs.validate)
app.command()(specs.presets)
app.command("list")(experiments.list_experiments)
app.command()(experiments.status)
app.command()(experiments.results)
app.command()(experiments.cancel)
app.command()(experiments.delete)
app.command()(processes.serve)
app.command()(processes.worker)
app.command()(processes.migrate)
app.add_typer(datasets.app, name="datasets")


def main() -> None:
    # On Windows a redirected table would otherwise be written in a code page without Greek.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    app(prog_name="manyarms")
