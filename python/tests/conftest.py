import os
import subprocess
import sys
from pathlib import Path

import pytest

import deskcap

# No package under test may report home.
os.environ.update(
    FASTMCP_CHECK_FOR_UPDATES="off",
    GRADIO_ANALYTICS_ENABLED="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    RAY_USAGE_STATS_ENABLED="0",
    # Despite its name, this keeps Ray on loopback on Linux too.
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
)


@pytest.fixture(scope="session")
def suite(tmp_path_factory):
    """The tasks of make_tasks.py. DESKCAP_TEST_SUITE names a folder that has them already."""
    if made := os.environ.get("DESKCAP_TEST_SUITE"):
        return Path(made)
    folder = tmp_path_factory.mktemp("suite")
    maker = Path(__file__).with_name("make_tasks.py")
    subprocess.run([sys.executable, "-B", maker, deskcap.find_binary(), folder], check=True)
    return folder


@pytest.fixture(scope="session")
def pool(suite):
    with deskcap.Pool.start(suite) as started:
        yield started


@pytest.fixture
def episode(pool):
    with pool.open("add-milk") as opened:
        yield opened


@pytest.fixture(params=[("buy milk", 1), ("buy silk", 0)], ids=["right", "wrong"])
def attempt(request):
    """A line to add for add-milk, and the reward that it earns."""
    return request.param
