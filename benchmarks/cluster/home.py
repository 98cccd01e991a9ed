"""Lays out a cluster's Hadoop home: the jars, and the site files of hadoop-conf/yarn."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

from mradvisor import places
from mradvisor.hadoop import embedded

HERE = Path(__file__).parents[1]


def of(folder: Path) -> Path:
    return folder.resolve() / "cluster"


def lay_out(folder: Path) -> Path:
    template = embedded.install(HERE / "jar_lists/cluster.txt", places.shipped("hadoop-conf") / "yarn").parents[1]
    home = of(folder)
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(template, home)
    for site_file in home.glob("etc/hadoop/*.xml"):
        text = site_file.read_text()
        site_file.write_text(text.replace("@HOME@", str(home)).replace("@DATA@", str(home / "data")))
    for pages in "hdfs", "datanode", "static":  # The HDFS jar has no web pages, and its servers insist on the folders.
        (home / "etc/hadoop/webapps" / pages).mkdir(parents=True)
    return home


def set_native(top: Path, libraries: Path | None) -> None:
    link = top / "lib/native"
    link.unlink(missing_ok=True)
    if libraries:
        link.symlink_to(libraries.absolute())


def put_settings(site_file: Path, values: dict, *, final: bool = False) -> None:
    """Write the values into a site file, in place of those that it has for the same names."""
    tree = ElementTree.parse(site_file)
    root = tree.getroot()
    for old in root.findall("property"):
        if old.findtext("name") in values:
            root.remove(old)
    for name, value in values.items():
        new = ElementTree.SubElement(root, "property")
        ElementTree.SubElement(new, "name").text = name
        ElementTree.SubElement(new, "value").text = str(value)
        if final:
            ElementTree.SubElement(new, "final").text = "true"
    ElementTree.indent(tree)
    tree.write(site_file)
