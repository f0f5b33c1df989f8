# Alerts are shown at http://localhost:9093 and go nowhere else until the receiver has a destination.
route:
  receiver: team
  group_by: [product]

receivers:
  - name: team
