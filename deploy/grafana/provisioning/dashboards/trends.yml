apiVersion: 1
providers:
  - name: trend-monitor
    type: file
    options:
      path: /etc/grafana/dashboards
