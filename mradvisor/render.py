"""Renders a plan's changes as the mapred-site.xml that the live job gets."""

import functools
from collections.abc import Sequence

import jinja2

from mradvisor import places
from mradvisor.model.plan import Change


@functools.cache
def template(name: str = "mapred-site.xml.j2") -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(places.shipped("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template(name)


def site_xml(changes: Sequence[Change], run_id: str | None) -> str:
    return template().render(changes=changes, run_id=run_id)
