"""Settings for the tests, and for the kernels that nbval starts."""

import os

# A progress bar appears only when a machine is slow, so it must not count as a lesson's output.
os.environ["TQDM_DISABLE"] = "1"


def pytest_addoption(parser):
    parser.addoption("--installs", action="store_true", help="also build and install the package in new environments")
