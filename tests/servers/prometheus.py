"""Prometheus and Alertmanager."""

import json

import httpx

from tests.servers.server import (
    HTTP,
    Container,
    Native,
    Server,
    docker_answers,
    find_program,
    free_port,
)


class _HttpServer(Server):
    def __init__(self, config: dict) -> None:
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        self._config = config

    def _options(self) -> list[str]:
        path = self.folder / "config.yml"
        path.write_text(json.dumps(self._config))
        return [f"--config.file={path}", f"--web.listen-address={self.address}"]

    def _get(self, path: str, **parameters) -> httpx.Response:
        return HTTP.get(self.url + path, params=parameters)

    def _answers(self) -> bool:
        try:
            return self._get("/-/ready").is_success
        except httpx.TransportError:
            return False


class Prometheus(_HttpServer):
    """Takes the content of prometheus.yml."""

    image = "prom/prometheus:v3.5.0"

    def query(self, expression: str, **parameters) -> list[dict]:
        """The series at one time, or over a range if given `start`, `end` and `step`."""
        path = "/api/v1/query_range" if "start" in parameters else "/api/v1/query"
        answer = self._get(path, query=expression, **parameters).json()
        # A remote read that failed is only a warning, beside "success" and no data.
        if answer["status"] != "success" or answer.get("warnings"):
            raise RuntimeError(f"{expression}: {answer.get('error') or answer['warnings']}")
        return answer["data"]["result"]

    def label_values(self, label: str, selector: str) -> list[str]:
        return self._get(f"/api/v1/label/{label}/values", **{"match[]": selector}).json()["data"]

    def _prepare(self) -> Native | Container:
        program = "/bin/prometheus" if docker_answers() else find_program("prometheus")
        return self._run(program, [*self._options(), f"--storage.tsdb.path={self.folder}/data"])


class Alertmanager(_HttpServer):
    """By default it keeps alerts and sends them nowhere."""

    image = "prom/alertmanager:v0.28.1"

    def __init__(self, config: dict | None = None) -> None:
        super().__init__(config or {"route": {"receiver": "none"}, "receivers": [{"name": "none"}]})

    def _prepare(self) -> Native | Container:
        native = ("prometheus-alertmanager", "alertmanager")
        program = "/bin/alertmanager" if docker_answers() else find_program(*native)
        options = [f"--storage.path={self.folder}/data", "--cluster.listen-address="]
        return self._run(program, [*self._options(), *options])
