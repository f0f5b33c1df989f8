# From the repository's root: docker build -f deploy/Dockerfile -t trend-monitor .
FROM python:3.11-slim AS build
ARG EXTRAS=postgres,avro
COPY pyproject.toml constraints.txt README.md /source/
COPY monitor /source/monitor
RUN python -m venv /opt/monitor \
    && /opt/monitor/bin/pip install --no-cache-dir \
        --constraint /source/constraints.txt "/source[$EXTRAS]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home monitor \
    && install -d -o monitor -g monitor /data
COPY --from=build /opt/monitor /opt/monitor
# numba cannot keep its compiled code beside the package, which only root can write.
ENV PATH=/opt/monitor/bin:$PATH \
    NUMBA_CACHE_DIR=/tmp/numba \
    PYTHONUNBUFFERED=1 \
    MONITOR_WEB__LISTEN=0.0.0.0:9464
USER 10001
# The default store, monitor.db, and monitor.toml are looked for here.
WORKDIR /data
VOLUME /data
EXPOSE 9464
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/healthz')"]
ENTRYPOINT ["monitor"]
CMD ["run"]
