"""A project that uses every part of the format, and ways to tamper with its file."""

import zipfile

import numpy as np

from bpviz.jobs.opening import new_project, run_from_network
from bpviz.model import Model
from bpviz.settings import make_settings


def write_table(path, rows, seed):
    random, lines = np.random.default_rng(seed), ["code;day;site;°C;load;grade"]
    for row in range(rows):
        heat, load, site = random.normal(20, 5), random.integers(90), random.choice(["north", "=2"])
        day = np.datetime64("2024-01-01") + random.integers(700)
        grade = "" if row == 7 else "good" if heat + load / 9 > 25 else "poor"
        cell = "" if row % 11 == 3 else f"{heat:.2f}".replace(".", ",")
        lines.append(f"{row + 1:03};{day};{site};{cell};{load}%;{grade}")
    path.write_text("\n".join(lines), encoding="utf-8")
    return str(path)


def rich_project(folder):
    train, validation, test = (
        write_table(folder / f"{seed}.csv", rows, seed) for seed, rows in enumerate((50, 12, 9))
    )
    settings = make_settings(hidden=3, epochs=12, validation=validation, test=test, loss="squared")
    project = new_project(train, settings)
    first = project.current.train()
    first.visible = False

    branch = first.branch(first.at(4 * first.problem.rows + 1), "λ <b>")
    branch.edit(branch.latest.weights / 2)
    branch.advance(6 * first.problem.rows)
    branch.change(optimizer="lm", freeze="biases")
    branch.advance(8 * first.problem.rows)
    branch.place_cursor(branch.at(5 * first.problem.rows), rewound=True)
    project.add(branch)

    other = new_project(write_table(folder / "other.csv", 40, 5), make_settings()).source
    asked = make_settings(epochs=9, optimizer="momentum")
    imported, source = run_from_network(Model.of(first), other, asked, "Imported")
    imported.advance(70)
    project.add(imported, source)
    project.add(branch)
    return project


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path
