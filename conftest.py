"""Settings for the tests, and for the kernels that nbval starts."""

import os
import signal

import pytest

# A progress bar appears only when a machine is slow, so it must not count as a lesson's output.
os.environ["TQDM_DISABLE"] = "1"
# A job started in the background ignores Ctrl-C, which several tests press.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--installs", action="store_true", help="also build and install the package in new environments")
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: runs only with --slow, as it does in CI")


def pytest_xdist_auto_num_workers(config):
    """A worker for each core, unless files are named: then `-s` and debuggers work, and the run starts at once."""
    return 0 if config.option.file_or_dir else None


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("pass --slow")
