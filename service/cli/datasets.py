"""The commands for files of measurements."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from service.cli.client import Id, Json, Key, Service, Url, connect
from service.cli.exits import Exit, stop, tell
from service.cli.output import FormatOption, local_time, print_table
from service.tables.table import Table

app = typer.Typer(help="Manage the measurements that trace arms replay.", no_args_is_help=True)

Decimal = Annotated[
    Literal[".", ","] | None,
    typer.Option(help="The decimal mark of CSV files in which 1,234 could mean two things."),
]


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as error:
        stop(Exit.REFUSED, f"Cannot read {path}: {getattr(error, 'strerror', error)}")


def upload(service: Service, path: Path, decimal: str | None) -> Json:
    content = read_file(path)
    tell(f"Reading {path}")
    query = {"decimal": decimal} if decimal else {}
    dataset = service.post("datasets", content, "text/csv", name=path.name, **query)
    for note in dataset["notes"]:
        tell(f"  {note['message']}")
    return dataset


@app.command()
def add(file: Path, decimal: Decimal = None, url: Url = None, key: Key = None) -> None:
    """Store a CSV file with one column for each arm, and print its id."""
    with connect(url, key) as service:
        print(upload(service, file, decimal)["id"])


@app.command("list")
def list_datasets(form: FormatOption = "text", url: Url = None, key: Key = None) -> None:
    """List the stored datasets."""
    with connect(url, key) as service:
        rows = [
            (
                *(item[field] for field in ("id", "name", "rows")),
                ", ".join(item["columns"]),
                local_time(item["created_at"]),
            )
            for item in service.items("datasets")
        ]
    print_table(Table("", ("id", "name", "rows", "columns", "created"), rows), form)


@app.command()
def delete(dataset: Id, url: Url = None, key: Key = None) -> None:
    """Remove a dataset that no stored experiment reads."""
    with connect(url, key) as service:
        service.send("DELETE", f"datasets/{dataset}")
