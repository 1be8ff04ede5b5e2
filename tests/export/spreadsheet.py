"""Typing into an exported workbook, and having LibreOffice calculate it."""

import copy
import re
import subprocess
import zipfile
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineWorkbook
from xlsxwriter.utility import xl_rowcol_to_cell

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
FIRST_ADDED = 7  # below the heading and the examples


def sheet(path, name):
    return CalamineWorkbook.from_path(path).get_sheet_by_name(name).to_python()


def type_into(cell, value):
    cell[:] = []
    cell.attrib.pop("t", None)
    cell.attrib.pop("s", None)
    if value == "#N/A":
        ElementTree.SubElement(cell, MAIN + "f").text = "NA()"
    elif isinstance(value, str):
        cell.set("t", "inlineStr")
        text = re.sub(r"_(?=x[0-9A-F]{4}_)|\a", lambda c: f"_x{ord(c[0]):04X}_", value)
        ElementTree.SubElement(ElementTree.SubElement(cell, MAIN + "is"), MAIN + "t").text = text
    elif value is not None and not np.isnan(value):
        ElementTree.SubElement(cell, MAIN + "v").text = repr(value)


def fill_down(data, rows):
    """Copy the first example, moving relative row numbers as a spreadsheet does."""
    for line, values in enumerate(rows, FIRST_ADDED):
        row = copy.deepcopy(data[1])
        row.set("r", str(line + 1))
        for index, cell in enumerate(row):
            cell.set("r", re.sub(r"\d+", str(line + 1), cell.get("r")))
            if index < len(values):
                assert cell.get("r") == xl_rowcol_to_cell(line, index)
                type_into(cell, values[index])
            for formula in cell.iter(MAIN + "f"):
                formula.text = re.sub(r"(?<=[A-Z])2\b", str(line + 1), formula.text)
        data.append(row)


def edited(path, target, changes):
    """A copy without stored results, in which each numbered sheet has been changed."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if found := re.fullmatch(r"xl/worksheets/sheet(\d+).xml", name):
                root = ElementTree.fromstring(content)
                for cell in root.findall(f".//{MAIN}c[{MAIN}f]"):
                    cell[:] = [cell.find(MAIN + "f")]
                    cell.attrib.pop("t", None)
                changes.get(int(found[1]), len)(root.find(MAIN + "sheetData"))
                content = ElementTree.tostring(root)
            new.writestr(name, content)


def calculate(soffice, books, folder):
    """Write calculated copies of the books to `done` in the folder."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "done"]
    subprocess.run([soffice, profile, *convert, *books], check=True, capture_output=True)
