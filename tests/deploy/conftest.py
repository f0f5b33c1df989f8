import json
import os
import subprocess

import pytest

from tests.deploy.files import DEPLOY


@pytest.fixture(scope="session")
def services(docker_compose):
    """The Compose file's services, as docker-compose itself reads them."""
    command = [docker_compose, "--file", DEPLOY / "compose.yaml", "config", "--format", "json"]
    without_secrets = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    read = subprocess.run(command, capture_output=True, text=True, env=without_secrets)
    assert (read.returncode, read.stderr) == (0, "")
    return json.loads(read.stdout)["services"]
