"""Schema Registry records, against Apicurio.

A gateway in front of it adds what that version lacks: a password, GUIDs and outages to order.
"""

import base64
import json
import threading
import uuid
from datetime import UTC, datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from monitor.config import RegistrySettings
from monitor.errors import InputError, UnavailableError
from monitor.pipeline.sources.kafka.avro import avro_decoder
from monitor.pipeline.sources.kafka.registry import SCHEMA_HEADER, Registry
from tests.pipeline.sources.kafka.framing import encoded, frame, record_type
from tests.pipeline.sources.kafka.workers import record
from tests.servers.server import HTTP

MONEY = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
MILLIS = {"type": "long", "logicalType": "timestamp-millis"}
DEVICE = record_type("Device", os="string")
FIELDS = {"id": "string", "timestamp": MILLIS, "text": ["null", "string"], "cost": MONEY}
UNKNOWN = 999_999


class Gateway(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.server.requests.append(self.path)
        path = self.server.renamed.get(self.path, self.path)
        if self.server.away:
            answer = httpx.Response(503)
        elif self.headers["Authorization"] != "Basic " + base64.b64encode(b"user:secret").decode():
            answer = httpx.Response(401)
        else:
            answer = HTTP.get(self.server.registry + path)
        self.send_response(answer.status_code)
        self.end_headers()
        self.wfile.write(answer.content)

    def log_message(self, *_) -> None:
        pass


@pytest.fixture
def gateway(apicurio):
    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as server:
        server.registry, server.away, server.requests, server.renamed = apicurio.url, False, [], {}
        url = f"http://127.0.0.1:{server.server_port}"
        server.settings = {"url": url, "username": "user", "password": "secret"}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def registry(apicurio):
    return Registry(RegistrySettings(url=apicurio.url))


def reference(apicurio, schema) -> dict:
    subject = f"shared-{uuid.uuid4().hex}"
    apicurio.register(schema, subject)
    return {"name": schema["name"], "subject": subject, "version": 1}


@pytest.fixture(scope="module")
def ticket(apicurio):
    """The frame of a schema that refers to another."""
    schema = record_type("Ticket", **FIELDS, segments="Device")
    return apicurio.register(schema, references=[reference(apicurio, DEVICE)])


@pytest.fixture(scope="module")
def json_schema(apicurio):
    return apicurio.register_json_schema("object")


def avro(id: str) -> bytes:
    case = {"id": id, "timestamp": datetime(2024, 3, 1, tzinfo=UTC), "text": "Écran noir"}
    case |= {"cost": Decimal("12.50"), "segments": {"os": "ios"}}
    return encoded(record_type("Ticket", **FIELDS, segments=DEVICE), case)


def test_each_framing_is_read_and_an_outage_is_waited_out(workers, gateway, ticket, json_schema):
    guid = uuid.uuid4()
    gateway.renamed[f"/schemas/guids/{guid}"] = f"/schemas/ids/{int.from_bytes(ticket)}"
    by_guid = b"\1" + guid.bytes
    workers.send([ticket + avro("A"), by_guid + avro("B"), json_schema + record(1), record(2)])
    workers.send([avro("C")], headers=[(SCHEMA_HEADER, by_guid)])
    workers.send([frame(UNKNOWN) + b"?"])
    gateway.away = True
    consumer = workers.start(schema_registry=gateway.settings)
    assert "Schema Registry" in workers.step_until_error(consumer)
    assert (workers.cases(), workers.rejects()) == ({}, [])

    gateway.away = False
    workers.drain(consumer, 6)
    assert workers.cases().keys() == {"A", "B", "C", "T-1", "T-2"}
    case = workers.cases()["A"]
    assert (case.text, case.cost, case.segments) == ("Écran noir", 125_000, {"os": "ios"})
    assert case.stamp.instant == 1_709_251_200_000_000
    [reject] = workers.rejects()
    assert reject.reason.endswith(f"schema {UNKNOWN}, which the Schema Registry does not have")


@pytest.mark.parametrize("start", [b"\1" * 17, frame(0), frame(2**31), frame(2**32 - 1)])
def test_a_value_that_only_looks_framed_is_no_outage(registry, start):
    with pytest.raises(InputError, match="the record names schema"):
        registry.to_json(start + b"anything", None)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (avro("A")[:-2], "does not fit its schema"),
        (avro("A") + b"more", "left over"),
        (b"\xfe\xff\xff\xff\xff\xff\xff\xff\x7f", "does not fit its schema"),
    ],
)
def test_a_damaged_record_is_no_outage(registry, ticket, body, reason):
    with pytest.raises(InputError, match=reason):
        registry.to_json(ticket + body, None)


def test_protobuf_and_a_cut_frame_are_named(apicurio, registry):
    protobuf = apicurio.register('syntax = "proto3"; message A {}', schemaType="PROTOBUF")
    for value, reason in ((protobuf + b"\0", "PROTOBUF"), (b"\0\0", "too short")):
        with pytest.raises(InputError, match=reason):
            registry.to_json(value, None)


def test_a_reference_that_was_deleted_is_no_outage(apicurio, gateway):
    gone = reference(apicurio, record_type("Gone", os="string"))
    start = apicurio.register(record_type("Orphan", device="Gone"), references=[gone])
    path = f"/subjects/{gone['subject']}/versions/1?deleted=true"
    gateway.renamed[path] = "/subjects/never-registered/versions/1"
    with pytest.raises(InputError, match=gone["subject"]):
        Registry(RegistrySettings(**gateway.settings)).to_json(start + b"\0", None)


def test_a_union_of_references_is_read(apicurio, registry):
    kinds = [record_type("Call", note="string"), record_type("Mail", body="string")]
    references = [reference(apicurio, kind) for kind in kinds]
    start = apicurio.register(["Call", "Mail"], references=references)
    for value in ({"note": "dies"}, {"body": "cracked"}):
        assert json.loads(registry.to_json(start + encoded(kinds, value), None)) == value


@pytest.mark.parametrize(
    ("kind", "logical", "value"),
    [
        ("string", {"logicalType": "uuid"}, ""),
        ("long", {"logicalType": "timestamp-millis"}, 2**63 - 1),
        ("long", {"logicalType": "local-timestamp-micros"}, -(2**63)),
        ("int", {"logicalType": "date"}, 2**31 - 1),
        ("int", {"logicalType": "time-millis"}, 86_400_000),
        ("bytes", {"logicalType": "decimal"}, b"\1"),
    ],
)
def test_an_odd_value_spoils_no_other_field(apicurio, registry, kind, logical, value):
    start = apicurio.register(record_type("Odd", text="string", odd={"type": kind, **logical}))
    body = encoded(record_type("Odd", text="string", odd=kind), {"text": "dies", "odd": value})
    read = json.loads(registry.to_json(start + body, None))
    assert read["text"] == "dies"
    # As a number it could be taken for a time in another unit.
    assert isinstance(read["odd"], str)


def test_a_string_whose_default_is_null_is_read():
    schema = record_type("Loose", text="string")
    body = encoded(schema, {"text": "dies"})
    schema["fields"][0]["default"] = None
    assert json.loads(avro_decoder([json.dumps(schema)])(body)) == {"text": "dies"}


def test_a_schema_that_the_registry_keeps_but_will_not_give_is_no_outage(apicurio, registry):
    schema = record_type("Loose", text="string")
    schema["fields"][0]["default"] = None
    with pytest.raises(InputError, match="refuses to give"):
        registry.to_json(apicurio.register_unchecked(schema) + b"\0", None)


def test_a_framed_record_with_no_registry_names_the_setting():
    with pytest.raises(InputError, match=r"kafka\.schema_registry\.url"):
        Registry(RegistrySettings()).to_json(frame(1) + avro("A"), None)


@pytest.mark.parametrize("setting", ["password", "url"])
def test_a_wrong_password_or_path_rejects_nothing(gateway, ticket, setting):
    settings = gateway.settings | {setting: gateway.settings[setting] + "/wrong"}
    for start in (ticket, b"\1" * 17):
        with pytest.raises(UnavailableError, match=r"HTTP 40[14]"):
            Registry(RegistrySettings(**settings)).to_json(start + avro("A"), None)


def test_a_schema_is_asked_for_once_and_an_unknown_one_once_a_batch(gateway, json_schema):
    reader = Registry(RegistrySettings(**gateway.settings))
    for _ in range(2):
        reader.forget_failures()
        for _ in range(3):
            reader.to_json(json_schema + b"{}", None)
            with pytest.raises(InputError):
                reader.to_json(frame(UNKNOWN), None)
    asked = [int.from_bytes(json_schema), UNKNOWN, UNKNOWN]
    assert gateway.requests == [f"/schemas/ids/{id}" for id in asked]
