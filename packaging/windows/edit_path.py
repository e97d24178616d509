"""Adds a folder to PATH, or removes it: edit_path.py add|remove AllUsers|CurrentUser FOLDER

The installer runs this, because its own strings are too short for a long PATH and would cut it.
"""

import sys
import winreg

action, users, folder = sys.argv[1:]
hive, name = {
    "AllUsers": (
        winreg.HKEY_LOCAL_MACHINE,
        r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment",
    ),
    "CurrentUser": (winreg.HKEY_CURRENT_USER, "Environment"),
}[users]
with winreg.CreateKey(hive, name) as key:
    try:
        value, kind = winreg.QueryValueEx(key, "Path")
    except FileNotFoundError:
        value, kind = "", winreg.REG_EXPAND_SZ
    entries = [each for each in value.split(";") if value and each.lower() != folder.lower()]
    if action == "add":
        entries.append(folder)
    winreg.SetValueEx(key, "Path", 0, kind, ";".join(entries))
