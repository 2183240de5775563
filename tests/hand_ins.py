"""Course folders, students' notebooks and the course systems' files, for the tests and the benchmark."""

import zipfile

from common import ROOT


def first_release(folder):
    """The folder that 0.1.0's `copy` wrote, record and all. Outputs are cleared, except in lesson 00."""
    with zipfile.ZipFile(ROOT / "tests" / "data" / "course-0.1.0.zip") as archive:
        archive.extractall(folder)
    return folder
