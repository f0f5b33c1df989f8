import pytest

from monitor.config import Settings
from monitor.errors import UnavailableError, UsageError
from monitor.web.safety import MEGABYTE, check_exposure

TOKEN = "full-0123456789abcdef"
CASE = {"timestamp": "2024-03-02T10:00:00Z", "text": "hello"}


@pytest.mark.parametrize("listen", ["0.0.0.0:9464", "[::]:9464", "192.0.2.1:80", "trends.test:80"])
def test_listening_beyond_loopback_needs_a_token_or_a_proxy(listen):
    with pytest.raises(UsageError, match=r"web\.token.*web\.behind_proxy"):
        check_exposure(Settings(web={"listen": listen}))
    check_exposure(Settings(web={"listen": listen, "token": TOKEN}))
    check_exposure(Settings(web={"listen": listen, "behind_proxy": True}))


@pytest.mark.parametrize("listen", ["127.0.0.1:9464", "[::1]:9464", "localhost:80"])
def test_loopback_needs_neither(listen):
    assert check_exposure(Settings(web={"listen": listen})) is None


def test_only_known_hosts_are_served(connect):
    client = connect(
        web={"allowed_hosts": ["Inner.test"], "public_url": "https://outer.test/trends"}
    )

    def status(host, path="/api/status"):
        return client.get(path, headers={"Host": host}).status_code

    for host in ("localhost:1", "127.0.0.1", "[::1]:9464", "inner.test:80", "OUTER.test"):
        assert status(host) == 200, host
    for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test", "[", ""):
        assert status(host) == 400, host
    assert status("other.test", "/healthz") == 200


def test_a_token_is_welcome_under_any_host(connect):
    headers = {"Host": "monitor:9464", "Authorization": f"Bearer {TOKEN}"}
    assert connect(web={"token": TOKEN}).get("/metrics", headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("headers", "stored"),
    [
        ({}, 1),
        ({"Origin": "http://localhost"}, 1),
        ({"Origin": "https://outer.test"}, 1),
        ({"Origin": "https://proxy.test", "Sec-Fetch-Site": "same-origin"}, 1),
        ({"Origin": "https://other.test"}, 0),
        ({"Origin": "http://localhost:3000"}, 0),
        ({"Origin": "null"}, 0),
        ({"Origin": "http://localhost:3000", "Sec-Fetch-Site": "same-site"}, 0),
    ],
)
def test_only_the_pages_own_origin_may_write(connect, headers, stored):
    client = connect(web={"public_url": "https://outer.test/trends"})
    assert client.post("/api/cases", json=CASE, headers=headers).status_code == (
        200 if stored else 403
    )
    assert client.get("/api/status").json()["cases"] == stored


@pytest.mark.parametrize("path", ["/api/cases", "/api/files/cases", "/api/silences"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused(connect, path, chunked):
    client = connect(web={"max_body_megabytes": 1, "max_upload_megabytes": 1})
    body = b" " * (MEGABYTE + 1)
    response = client.post(path, content=iter([body]) if chunked else body)
    assert response.status_code == 413 and "1 MB" in response.json()["error"]


def test_a_long_query_is_refused(connect):
    assert connect().get("/api/search", params={"q": "a" * 9000}).status_code == 414


def test_every_answer_forbids_inline_and_foreign_scripts(connect):
    client = connect()
    for path in ("/", "/api/status", "/static/js/dom.js", "/missing"):
        headers = client.get(path).headers
        policy = headers["content-security-policy"]
        assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy
        assert headers["x-content-type-options"] == "nosniff"
    assert client.get("/api/search").headers["cache-control"] == "no-store"


def test_the_description_types_every_answer_and_bounds_every_listing(connect):
    for path, methods in connect().get("/openapi.json").json()["paths"].items():
        for operation in methods.values():
            status, answer = next(iter(operation["responses"].items()))
            assert status == "204" or answer["content"], path
            if json := answer.get("content", {}).get("application/json"):
                assert "$ref" in json["schema"].get("items", json["schema"]), path
            for parameter in operation.get("parameters", []):
                if parameter["name"] == "limit":
                    assert parameter["schema"]["maximum"] <= 1000, path


def test_readiness_names_what_is_wrong_but_tells_why_only_with_a_token(connect):
    problems = {"consume": "broker.test is away"}
    client = connect(web={"token": TOKEN}, problems=lambda: problems)
    assert client.get("/healthz").json() == {"status": "ok"}
    anonymous = client.get("/readyz")
    assert (anonymous.status_code, anonymous.json()["problems"]) == (503, {"consume": "not ready"})
    known = client.get("/readyz", headers={"Authorization": f"Bearer {TOKEN}"})
    assert known.json()["problems"] == problems
    problems.clear()
    assert client.get("/readyz").status_code == 200


def test_while_the_store_is_away_the_api_says_to_try_again(connect, monkeypatch):
    def away():
        raise UnavailableError("The database is away.")

    client = connect()
    monkeypatch.setattr(client.store, "reading", away)
    response = client.post("/api/cases", json=CASE)
    assert (response.status_code, response.headers["retry-after"]) == (503, "5")
    assert client.get("/readyz").json()["problems"] == {"store": "The database is away."}
    assert client.get("/").status_code == 200
