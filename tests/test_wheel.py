import json
import os
import subprocess
import sys

from tests.support.deployment import Deployment
from tests.support.processes import ROOT, find_program

PLUGIN = """
from engine.policies import IndexPolicy

class Optimist(IndexPolicy):
    def index(self, arm, level):
        return arm.mean + 1 / arm.count
"""


def test_the_wheel_works_outside_the_checkout(tmp_path):
    uv = find_program("uv", ROOT / ".uv" / "bin")
    environment = tmp_path / "environment"

    def call(*command, cwd=ROOT):
        variables = os.environ | {
            "UV_PROJECT_ENVIRONMENT": str(environment),
            "VIRTUAL_ENV": str(environment),
        }
        result = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    call(uv, "build", "--wheel", "--out-dir", tmp_path)
    # Only the locked runtime dependencies, so that a missing one shows.
    call(uv, "sync", "--frozen", "--no-dev", "--no-install-project", "--python", sys.executable)
    call(uv, "pip", "install", "--no-deps", *tmp_path.glob("*.whl"))
    manyarms = str(environment / "bin" / "manyarms")

    (tmp_path / "optimist.py").write_text(PLUGIN)
    program = ["env", "-C", str(tmp_path), manyarms]
    with Deployment("embedded", program=program, PLUGINS="optimist.py") as service:
        policies = ["ucb1", "optimist", {"type": "formula", "index": "mean + 1 / n"}]
        small = ("--set=runs=2", "--set=horizon=100", f"--set=policies={json.dumps(policies)}")
        command = (manyarms, "run", "measure-use", *small, "--url", service.url)
        results = json.loads(call(*command, "--json", "--plot", "regret.svg", cwd=tmp_path))
        assert len(results["cases"]) == 7
        _, plugged, written = results["cases"][0]["policies"]
        assert plugged["regret"] == written["regret"]
        assert "use_duration = 7" in (tmp_path / "regret.svg").read_text()

        web = ROOT / "service" / "web"
        assert service.client.get("/").text == (web / "index.html").read_text()
        files = [file.relative_to(web).as_posix() for file in web.rglob("*.*")]
        for file in (*files, "swagger-ui-bundle.js"):
            assert service.client.get(f"/static/{file}").is_success, file
