"""The disk image, with an application to drag into Applications."""

import plistlib
from pathlib import Path

from launchers import write_commands, write_script
from target import HERE, NAME, TITLE, VERSION, Target, run

_PROJECT_TYPE = f"{NAME}.project"
_INFO = {
    "CFBundleName": TITLE,
    "CFBundleIdentifier": NAME,
    "CFBundleExecutable": NAME,
    "CFBundlePackageType": "APPL",
    "CFBundleIconFile": "icon.icns",
    "CFBundleShortVersionString": VERSION,
    "CFBundleVersion": VERSION,
    "LSMinimumSystemVersion": "14.0",  # As Qt requires.
    "NSHighResolutionCapable": True,
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": f"{TITLE} project",
            "CFBundleTypeRole": "Editor",
            "CFBundleTypeIconFile": "icon.icns",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [_PROJECT_TYPE],
        }
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": _PROJECT_TYPE,
            "UTTypeDescription": f"{TITLE} project",
            "UTTypeConformsTo": ["public.plain-text"],
            "UTTypeTagSpecification": {"public.filename-extension": ["actrproj"]},
        }
    ],
}


def pack(target: Target) -> list[Path]:
    application = make_application(target)
    (application.parent / "Applications").symlink_to("/Applications")
    image = target.file(".dmg")
    run("codesign", "--force", "--deep", "--sign", "-", application)  # With no one's identity.
    run(
        *("hdiutil", "create", "-ov", "-format", "ULMO", "-fs", "HFS+", "-volname", TITLE),
        *("-srcfolder", application.parent, image),
    )
    return [image]


def make_application(target: Target) -> Path:
    write_commands(target.program)
    target.python(HERE / "icons.py", target.program / "icon.icns")
    contents = target.scratch / "image" / f"{TITLE}.app" / "Contents"
    # macOS gives a process the name and the files of the bundle that it was started from.
    write_script(contents / "MacOS" / NAME, 'exec "$(dirname "$0")/python" -I -B -m workbench "$@"')
    (contents / "MacOS" / "python").symlink_to("../Resources/python/bin/python")
    (contents / "Info.plist").write_bytes(plistlib.dumps(_INFO))
    target.program.rename(contents / "Resources")
    return contents.parent
