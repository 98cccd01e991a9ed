"""Finds where one of Hadoop's site files is broken. Hadoop itself says so only deep in a stack trace."""

from pathlib import Path
from xml.parsers import expat

from mradvisor.model.errors import AdvisorError

NAMES = "core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml"


def check(folder: Path) -> str:
    """Give the files that were read, or raise an error with the file and the line."""
    found = [folder / name for name in NAMES if (folder / name).is_file()]
    for file in found:
        try:
            with file.open("rb") as content:
                expat.ParserCreate().ParseFile(content)
        except expat.ExpatError as error:
            problem = expat.ErrorString(error.code)
            raise AdvisorError(f"{file}, line {error.lineno}: {problem}; Hadoop cannot read it, so mend that") from None
        except LookupError, ValueError:
            continue  # Java knows encodings that expat does not.
    return f"{folder}: {', '.join(file.name for file in found)}"
