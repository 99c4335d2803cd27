# Name each node here, and put Prometheus's address in the nodes' metrics_from.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - prometheus-rules.yml

scrape_configs:
  # The rules select by this name. A second installation needs a job and a copy of the rules of its own.
  - job_name: fairhall
    static_configs:
      - targets: ["127.0.0.1:8001", "127.0.0.1:8002"]
