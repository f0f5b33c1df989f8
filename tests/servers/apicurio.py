"""Apicurio Registry, in memory, through its copy of Confluent's Schema Registry API."""

import json
import signal
import uuid
from urllib.parse import quote

import httpx

from tests.servers.kafka import JAVA
from tests.servers.server import (
    CACHE,
    HTTP,
    Native,
    Server,
    ServerMissingError,
    find_program,
    free_port,
)


class Apicurio(Server):
    def __init__(self) -> None:
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}/apis/ccompat/v6"

    def register(self, schema, subject: str | None = None, **more) -> bytes:
        """The five bytes that start a record of this schema. `more` goes into the request."""
        subject = quote(subject or uuid.uuid4().hex, safe="")
        body = {"schema": schema if "schemaType" in more else json.dumps(schema), **more}
        response = HTTP.post(f"{self.url}/subjects/{subject}/versions", json=body)
        assert response.is_success, response.text
        return b"\0" + response.json()["id"].to_bytes(4)

    def register_unchecked(self, avro: dict) -> bytes:
        """Through Apicurio's own API, which takes schemas that Java's Avro parser refuses."""
        url = self.url.replace("ccompat/v6", "registry/v2/groups/default/artifacts")
        headers = {"X-Registry-ArtifactType": "AVRO"}
        response = HTTP.post(url, json=avro, headers=headers).raise_for_status()
        return b"\0" + response.json()["contentId"].to_bytes(4)

    def register_json_schema(self, kind: str) -> bytes:
        schema = {"$schema": "http://json-schema.org/draft-07/schema#", "type": kind}
        return self.register(json.dumps(schema), schemaType="JSON")

    def _prepare(self) -> Native:
        find_program("java")
        if not (jar := next(CACHE.glob("apicurio/*-runner.jar"), None)):
            raise ServerMissingError("Apicurio")
        options = ["-Dquarkus.http.host=127.0.0.1", f"-Dquarkus.http.port={self._port}"]
        options.append(f"-Djava.io.tmpdir={self.folder}")
        return Native([*JAVA.split(), *options, "-jar", str(jar)], self.folder, signal.SIGKILL)

    def _answers(self) -> bool:
        try:
            return HTTP.get(f"{self.url}/subjects").is_success
        except httpx.TransportError:
            return False
