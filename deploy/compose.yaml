# The whole path on one machine, fed by the made-up demo stream:
#   docker compose -f deploy/compose.yaml up --build
# Ports are published on loopback only. Set the four secrets before changing that.

x-monitor: &monitor
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    MONITOR_STORE: postgresql://monitor:${POSTGRES_PASSWORD:-demo-password}@postgres/monitor
    MONITOR_WEB__TOKEN: ${MONITOR_TOKEN:-demo-token-for-people}
    MONITOR_WEB__METRICS_TOKEN: ${METRICS_TOKEN:-demo-token-for-prometheus}
  volumes:
    - ./monitor.toml:/data/monitor.toml:ro
  depends_on:
    postgres:
      condition: service_healthy
    kafka:
      condition: service_healthy
  cap_drop: [ALL]

services:
  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 --list
      interval: 10s
      timeout: 30s
      retries: 20
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: monitor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-demo-password}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username monitor
      interval: 5s
      retries: 20
    restart: unless-stopped

  # Trains a model on the demo's examples, and then sends the demo's cases to the topic.
  demo:
    <<: *monitor
    command: ["demo", "--topic", "cases", "--follow"]
    init: true
    restart: on-failure
    healthcheck:
      disable: true

  monitor:
    <<: *monitor
    ports: ["127.0.0.1:9464:9464"]
    restart: unless-stopped

  # The same program again, without the port, so that `--scale worker=3` works.
  worker:
    <<: *monitor
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    environment:
      METRICS_TOKEN: ${METRICS_TOKEN:-demo-token-for-prometheus}
    # Prometheus takes a secret from a file, and not from its environment.
    entrypoint: ["/bin/sh", "-c"]
    command:
      - >-
        printf %s "$$METRICS_TOKEN" > /tmp/metrics-token &&
        exec /bin/prometheus --config.file=/etc/prometheus/prometheus.yml
        --storage.tsdb.path=/prometheus
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

  alertmanager:
    image: prom/alertmanager:v0.28.1
    ports: ["127.0.0.1:9093:9093"]
    volumes: ["./alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-demo-password}
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/trends.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    restart: unless-stopped

volumes:
  kafka:
  postgres:
  prometheus:
