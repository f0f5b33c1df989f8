"""What can be checked of deploy/ without a Docker engine."""

import json
import re
import subprocess
import tomllib
from pathlib import Path

from monitor.config import load_settings
from monitor.web.safety import check_exposure
from tests.deploy.files import DEPLOY, ROOT, prometheus_config, read

DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def passes(*command):
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_promtool_accepts_the_configuration_and_the_rules(promtool, tmp_path):
    token, config = tmp_path / "token", tmp_path / "prometheus.yml"
    token.touch()
    config.write_text(json.dumps(prometheus_config(token)))
    passes(promtool, "check", "config", config)
    passes(promtool, "check", "rules", DEPLOY / "prometheus/rules.yml")


def test_each_rule_is_tested_by_promtool(promtool):
    passes(promtool, "test", "rules", DEPLOY / "prometheus/rules.test.yml")
    rules = [rule for group in read("prometheus/rules.yml")["groups"] for rule in group["rules"]]
    checks = [c for t in read("prometheus/rules.test.yml")["tests"] for c in t["alert_rule_test"]]
    assert {c["alertname"] for c in checks if c["exp_alerts"]} == {r["alert"] for r in rules}


def test_compose_mounts_what_exists_and_publishes_on_loopback_only(services):
    assert services.keys() >= {"kafka", "postgres", "monitor", "prometheus", "grafana"}
    for service in services.values():
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ()))
        mounts = [each for each in service.get("volumes", ()) if each["type"] == "bind"]
        assert all(Path(each["source"]).exists() for each in mounts)


def test_the_containers_settings_load_and_need_a_token(services, monkeypatch):
    of_image = dict(re.findall(r"(MONITOR_\w+)=(\S+)", DOCKERFILE))
    for name, value in (of_image | services["worker"]["environment"]).items():
        monkeypatch.setenv(name, value)
    settings = load_settings(DEPLOY / "monitor.toml")
    check_exposure(settings)
    assert settings.web.host == "0.0.0.0"
    given = services["prometheus"]["environment"]["METRICS_TOKEN"]
    assert given == settings.web.metrics_token.get_secret_value()


def test_the_image_copies_what_the_builder_is_sent_and_is_not_root():
    sent = re.findall(r"^!(\S+)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    copies = re.findall(r"^COPY (?!--from)(.+) \S+$", DOCKERFILE, re.MULTILINE)
    assert sorted(" ".join(copies).split()) == sorted(sent)
    assert all((ROOT / name).exists() for name in sent)

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = re.search(r"ARG EXTRAS=(\S+)", DOCKERFILE)[1].split(",")
    assert set(extras) <= project["optional-dependencies"].keys()
    assert project["readme"] in sent
    assert int(re.findall(r"^USER (\d+)", DOCKERFILE, re.MULTILINE)[-1]) > 0
