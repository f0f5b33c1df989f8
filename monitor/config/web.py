from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from monitor.config.section import Section


class WebSettings(Section):
    """Where `monitor run` listens, and who may use it."""

    listen: str = "127.0.0.1:9464"
    """The host and port. Beyond loopback it needs a token, or `behind_proxy`."""
    token: SecretStr | None = Field(None, examples=["a-long-random-secret-for-everything"])
    """Allows everything. Once any token is set, every request but the health checks needs one."""
    read_token: SecretStr | None = Field(None, examples=["a-long-random-secret-for-readers"])
    """Allows reading trends and cases, but not sending cases, labelling or training."""
    metrics_token: SecretStr | None = Field(None, examples=["a-long-random-secret-for-prometheus"])
    """Allows /metrics and remote read, and so never reveals a case."""
    behind_proxy: bool = False
    """A proxy in front checks who may come in, so listen beyond loopback without a token."""
    public_url: str | None = Field(None, examples=["https://example.com/trends"])
    """The address at which people open the pages, for the links in alerts."""
    allowed_hosts: list[str] = []
    """Host names to answer to, besides localhost, IP addresses and that of `public_url`."""
    max_body_megabytes: int = Field(16, ge=1, le=1024)
    """The largest request to POST /api/cases."""
    max_upload_megabytes: int = Field(256, ge=1, le=65_536)
    """The largest file that can be uploaded from the pages."""

    @property
    def host(self) -> str:
        return self.listen.rpartition(":")[0].strip("[]")

    @property
    def port(self) -> int:
        return int(self.listen.rpartition(":")[2])

    @property
    def base_url(self) -> str:
        """Where links to the pages start, without a final slash."""
        if self.public_url:
            return self.public_url.rstrip("/")
        everywhere = self.host in ("0.0.0.0", "::")
        return f"http://localhost:{self.port}" if everywhere else f"http://{self.listen}"

    @field_validator("listen")
    @classmethod
    def _host_and_port(cls, listen: str) -> str:
        host, _, port = listen.rpartition(":")
        bare_ipv6 = ":" in host and not (host.startswith("[") and host.endswith("]"))
        if not host or bare_ipv6 or "/" in host or not port.isdecimal() or int(port) > 65_535:
            raise ValueError("should be a host and a port, such as 127.0.0.1:9464 or [::1]:9464")
        return listen

    @field_validator("token", "read_token", "metrics_token")
    @classmethod
    def _hard_to_guess(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        # A token read from a secret file often ends in a line break.
        text = token.get_secret_value().strip()
        if len(text) < 16 or not all("!" <= character <= "~" for character in text):
            raise ValueError(
                "should be 16 or more ASCII characters without spaces; "
                "`openssl rand -hex 24` makes one"
            )
        return SecretStr(text)

    @field_validator("public_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            extras = parts.query or parts.fragment or parts.username
            if parts.scheme not in ("http", "https") or not parts.hostname or extras:
                raise ValueError("should be an address such as https://example.com/trends")
        return url

    @model_validator(mode="after")
    def _tokens_differ(self) -> Self:
        tokens = [token for token in (self.token, self.read_token, self.metrics_token) if token]
        if len(set(tokens)) < len(tokens):
            raise ValueError("token, read_token and metrics_token should all differ")
        return self
