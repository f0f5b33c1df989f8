"""Runs the README's commands as they are written. .ci/run has those that start with `make`."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from monitor.config import load_settings
from tests.servers.server import HTTP, free_port, wait_until

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def block(heading, language):
    section = README.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    (code,) = re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
    return code


def shell(folder, **more):
    """Options for a shell that has this environment as its .venv."""
    (folder / ".venv").symlink_to(sys.prefix)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {"cwd": folder, "env": os.environ | {"PATH": path} | more, "text": True}


def serve_until(script, folder, path, expected):
    """Run a script that ends in `monitor run` until a page holds `expected`. Gives its output."""
    address = f"127.0.0.1:{free_port()}"
    options = shell(folder, MONITOR_WEB__LISTEN=address)
    script = script.replace("monitor run", "exec monitor run")

    def is_shown():
        assert process.poll() is None, (folder / "output").read_text()
        with suppress(httpx.TransportError):
            return expected in HTTP.get(f"http://{address}{path}", timeout=5).text

    with (
        (folder / "output").open("w") as output,
        subprocess.Popen(
            ["bash", "-ec", script], stdout=output, stderr=output, **options
        ) as process,
    ):
        try:
            wait_until(is_shown, expected, 600, pause=0.5)
        finally:
            process.terminate()
    assert process.returncode == 0
    return (folder / "output").read_text()


def test_a_first_trend_and_what_changed(tmp_path):
    questions = block("Find out what changed", "sh")
    script = block("See a first trend", "sh").replace("monitor run", f"{questions}monitor run")
    output = serve_until(script, tmp_path, "/metrics", 'trend_issue_share_ratio{issue="battery"')
    assert re.search(r"^[12]=? +battery +(1[4-9]|2[0-6])\.\d%", output, re.MULTILINE)
    assert "The issues with the most cases" in output


def test_from_kafka(kafka, tmp_path):
    kafka.send(kafka.create_topic(name="cases"), [block("Run it for good", "json").encode()])
    script = block("Run it for good", "sh").replace("localhost:9092", kafka.address)
    serve_until(script, tmp_path, "/api/search?q=battery", "T-1042")


def test_the_settings_are_valid(tmp_path):
    (tmp_path / "monitor.toml").write_text(block("Run it for good", "toml"))
    assert load_settings(tmp_path / "monitor.toml").sources["bugs"].is_polled


def test_from_python(capsys):
    exec(block("From Python", "python"))
    assert capsys.readouterr().out == "['battery' 'billing'] [0.25 0.75]\n"


def test_every_link_in_the_manual_leads_somewhere():
    broken = []
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        for link in re.findall(r"\]\((?!https?:)([^)]+)", page.read_text(encoding="utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name} links to {link}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
