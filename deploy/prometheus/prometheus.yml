global:
  scrape_interval: 15s
  evaluation_interval: 15s

scrape_configs:
  - job_name: trend-monitor
    authorization:
      credentials_file: /tmp/metrics-token
    dns_sd_configs:
      - names: [monitor, worker]
        type: A
        port: 9464

# Scraped samples cannot be rewritten after a retrain, so history is read from the store.
remote_read:
  - url: http://monitor:9464/api/v1/read
    authorization:
      credentials_file: /tmp/metrics-token
    read_recent: true
    filter_external_labels: false
    required_matchers:
      source: history

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]
