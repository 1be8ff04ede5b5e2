"""A project, and the `.bpviz` file that holds it. docs/project-format.md describes the file."""

from bpviz.project.archive import is_project, load_project
from bpviz.project.contents import Project
from bpviz.project.saving import save_project
from bpviz.project.source import Source

__all__ = ["Project", "Source", "is_project", "load_project", "save_project"]
