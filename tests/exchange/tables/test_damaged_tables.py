import io
import random
import re
import zipfile
from functools import cache

import openpyxl
import pytest

import workbench
from workbench.errors import WorkbenchError
from workbench.project import project_text
from workbench.project.file import parse_project

CLEAN = b'id,word,key,condition,rt (ms),frequency\n1,"a, b",j,high,542.5,12\n2,NA,f,low,674,3.5\n'
PIECES = [
    *(bytes([sign]) for sign in b'",;\t\n\r %.(\0\xff\x1f'),
    *rb"""\" NA 1e99 -1 1,234 sep= 99999999999999999999 Total '= screen1.text also2.x slot. se
    correct zipf tree ''' <b> __import__('os')""".split(),
    *(sign.encode() for sign in "\u00b2\uff11\u2028\u0301"),
]
IN_XML = (
    b"0 4294967295 1e999 NaN A0 ZZZZZZ1 A99999999 A1:XFD1048576 d e b _xD800_ _x000D_ < -1".split()
)
IMPORTS = workbench.import_trials, workbench.import_human_data, workbench.import_lexicon


def damaged_text(chance):
    data = CLEAN
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        data = data[:at] + chance.choice(PIECES) + data[at + chance.choice([0, 1, 4, 40]) :]
    return data


@cache
def clean_workbook():
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in ["word", "rt", "frequency"], ["a", 542, 1.5], ["b", 600, 2]:
        book.active.append(row)
    book.save(data)
    return data


def damaged_workbook(chance):
    data, victim = io.BytesIO(), chance.choice(["sheet1.xml", "sheet1.xml", "workbook.xml"])
    with zipfile.ZipFile(clean_workbook()) as old, zipfile.ZipFile(data, "w") as new:
        for name in old.namelist():
            xml = old.read(name)
            if name.endswith(victim):
                value = chance.choice(list(re.finditer(rb'(?<==")[^"]*|(?<=>)[^<]+', xml)))
                xml = xml[: value.start()] + chance.choice(IN_XML) + xml[value.end() :]
            new.writestr(name, xml)
    return data.getvalue()


@pytest.mark.parametrize("damaged", [damaged_text, damaged_workbook])
def test_a_damaged_table_is_refused_or_gives_a_project_that_can_be_saved(damaged, tmp_path):
    chance, path, outcomes = random.Random(0), tmp_path / "table", []
    project = workbench.open_project("lexical-decision")
    for _ in range(250):
        path.write_bytes(damaged(chance))
        try:
            changed = chance.choice(IMPORTS)(project, path).project
        except WorkbenchError:
            outcomes.append(False)
        else:
            outcomes.append(True)
            assert parse_project(project_text(changed), "saved") == changed
            assert not changed.program().has_errors
    assert 25 < sum(outcomes) < 225
