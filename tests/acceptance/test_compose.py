"""docker-compose.yml, checked by Compose and run as plain processes. No image is built."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import pytest
import yaml

from tests.support.client import TINY, run
from tests.support.deployment import clean_environment
from tests.support.processes import PATIENCE, ROOT, Process, find_program, free_port, until
from tests.support.servers import Postgres, Redis
from tests.support.trials import undisturbed

pytestmark = pytest.mark.xdist_group("compose")

SECRETS = {"POSTGRES_PASSWORD": "pg", "REDIS_PASSWORD": "rd", "MANYARMS_API_KEYS": "key"}


def compose_config(variables):
    has_plugin = subprocess.run("docker compose version", shell=True, capture_output=True)
    compose = (
        ["docker", "compose"] if has_plugin.returncode == 0 else [find_program("docker-compose")]
    )
    environment = {name: os.environ[name] for name in ("PATH", "HOME")} | variables
    with tempfile.NamedTemporaryFile() as no_secrets:  # in place of a developer's own .env
        command = [*compose, "--env-file", no_secrets.name, "config"]
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    config = compose_config(SECRETS)
    assert config.returncode == 0, config.stderr
    return yaml.safe_load(config.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing):
    config = compose_config({name: value for name, value in SECRETS.items() if name != missing})
    assert config.returncode != 0
    assert "put one in .env" in config.stderr


def test_only_the_api_is_published_and_nothing_runs_as_root(services):
    assert [name for name, service in services.items() if service.get("ports")] == ["api"]
    image_user = re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[-1]
    for service in services.values():
        assert service.get("user", image_user if "build" in service else "root") != "root"


def test_its_commands_make_a_working_service(services, tmp_path):
    with ExitStack() as stack:
        redis = stack.enter_context(closing(Redis(tmp_path)))
        postgres = stack.enter_context(closing(Postgres()))
        port = free_port()
        stand_ins = {
            "postgresql://manyarms:pg@postgres/manyarms": postgres.new_database(),
            "redis://:rd@redis/0": redis.url,
            "0.0.0.0": "127.0.0.1",
            "8000": str(port),
        }

        def here(text):
            return re.sub("|".join(map(re.escape, stand_ins)), lambda m: stand_ins[m[0]], text)

        def start(name, command):
            variables = {key: here(value) for key, value in services[name]["environment"].items()}
            variables["PATH"] = str(Path(sys.executable).parent)
            log = tmp_path / f"{name}.log"
            process = Process(list(map(here, command)), log, clean_environment() | variables)
            stack.callback(process.kill)
            return process

        def is_healthy(name):
            _, *command = services[name]["healthcheck"]["test"]
            return start(name, command).popen.wait(PATIENCE) == 0

        assert start("migrate", services["migrate"]["command"]).popen.wait(PATIENCE) == 0
        assert not is_healthy("worker")
        for name in ("api", "worker"):
            start(name, services[name]["command"])
        until(lambda: "Serving on" in (tmp_path / "api.log").read_text())
        assert is_healthy("api")
        url, headers = f"http://127.0.0.1:{port}", {"Authorization": "Bearer key"}
        with httpx.Client(base_url=url, headers=headers, timeout=PATIENCE) as client:
            assert run(client, TINY)["cases"] == undisturbed(TINY)
        assert is_healthy("worker")
