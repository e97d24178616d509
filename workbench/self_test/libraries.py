"""Checks that whatever is loaded only on first use is there."""

from importlib import import_module
from pkgutil import walk_packages
from zipfile import ZipFile

import workbench
from workbench.compiled import is_compiled
from workbench.jobs.installation import installation

# Those with a compiled part, which users' own Python code may want.
_STANDARD = "asyncio bz2 ctypes decimal lzma sqlite3 ssl uuid xml.parsers.expat zlib".split()
# The least that makes an XLSX file. The program reads them, and has no library that writes one.
_WORKBOOK = {
    "_rels/.rels": '<Relationships><Relationship Id="w" Target="xl/workbook.xml" Type="http://'
    'schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>',
    "xl/workbook.xml": '<workbook><sheets><sheet name="A" r:id="a"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" Target="worksheets/a.xml" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/>'
    "</Relationships>",
    "xl/worksheets/a.xml": '<worksheet><sheetData><row r="1"><c r="A1" t="str"><v>rt</v></c></row>'
    '<row r="2"><c r="A2"><v>0.5</v></c></row></sheetData></worksheet>',
}


def spreadsheet() -> str:
    with ZipFile("table.xlsx", "w") as book:
        for name, text in _WORKBOOK.items():
            book.writestr(name, text)
    assert list(workbench.read_table("table.xlsx")["rt"]) == ["0.5"], "A cell was misread."
    return "an XLSX file was read"


def modules() -> str:
    own = [each.name for each in walk_packages(workbench.__path__, "workbench.")]
    for name in own + _STANDARD:
        import_module(name)
    return f"{len(own)} of the program's, and {len(_STANDARD)} of Python's"


def engine() -> str:
    versions = ", ".join(f"{name} {version}" for name, version in installation().items())
    return f"{'compiled' if is_compiled() else 'not compiled, so slower'}; {versions}"
