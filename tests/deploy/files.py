from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def read(name: str) -> dict:
    """A YAML or JSON file under deploy/."""
    return yaml.safe_load((DEPLOY / name).read_text())


def prometheus_config(token_file: Path) -> dict:
    """As shipped, but for the two paths that only its container has."""
    config = read("prometheus/prometheus.yml")
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    for client in (*config["scrape_configs"], *config["remote_read"]):
        client["authorization"]["credentials_file"] = str(token_file)
    return config
