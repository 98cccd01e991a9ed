"""`mradvisor db`: the references that jobs are matched against."""

from typing import Annotated

import typer

from mradvisor.cli.shared import PASS_THROUGH, Command, Json, print_json
from mradvisor.report import terminal
from mradvisor.store import database, references

app = typer.Typer(help="List, show, add and remove references.", no_args_is_help=True, rich_markup_mode=None)
Name = Annotated[str, typer.Argument(metavar="NAME", show_default=False)]


@app.command("list")
def list_references(as_json: Json = False) -> None:
    """List the references. Example: mradvisor db list"""
    found = references.every(database.connect())
    if as_json:
        print_json(
            [{field: getattr(each, field) for field in each.__struct_fields__ if field != "profile"} for each in found]
        )
    else:
        terminal.show_references(found)


@app.command()
def show(name: Name, as_json: Json = False) -> None:
    """Show one reference's profile and settings. Example: mradvisor db show wordcount"""
    reference = references.get(database.connect(), name)
    if as_json:
        print_json(reference)
    else:
        terminal.show_reference(reference)


@app.command(context_settings=PASS_THROUGH)
def add(
    context: typer.Context,
    name: Name,
    command: Command,
    replace: Annotated[bool, typer.Option("--replace", help="Take the place of a reference of that name.")] = False,
) -> None:
    """Probe a job, without running it, and keep it as a reference.

    Example: mradvisor db add nightly-sessions app.jar Main IN OUT
    """
    from mradvisor.curate import add as adding

    prefix = context.obj
    terminal.show_reference(
        adding.add(database.connect(), name, prefix.hadoop(), command, prefix.options(), overwrite=replace)
    )


@app.command()
def remove(name: Name) -> None:
    """Remove a reference. Example: mradvisor db remove nightly-sessions"""
    references.remove(database.connect(), name)
    print(f"Removed {name}.")
