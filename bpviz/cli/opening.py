"""For commands that take either a stored run or data."""

from bpviz.jobs.opening import new_project
from bpviz.project import Project, is_project, load_project
from bpviz.settings import Settings


def open_as_it_is(name: str) -> Project:
    """Data give an untrained run with automatic settings."""
    return load_project(name) if is_project(name) else new_project(name, Settings())
