# Alert rules for Prometheus. docs/operating/monitoring.md says what to do about each.
# Every node reports the whole installation's figures, so max() and min() make one alert of them.
groups:
  - name: fairhall
    rules:
      - alert: FairhallNoNode
        expr: absent(up{job="fairhall"} == 1)
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "No node answers."

      - alert: FairhallNodeDown
        expr: up{job="fairhall"} == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "The node {{ $labels.instance }} does not answer."

      # A failover ends within the minute, and should wake nobody.
      - alert: FairhallDatabaseFault
        expr: max by (cause) (fairhall_database_fault{job="fairhall"}) == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Play has stopped on at least one node: {{ $labels.cause }}."

      - alert: FairhallHeld
        expr: max(fairhall_held{job="fairhall"}) == 1
        labels:
          severity: critical
        annotations:
          summary: "The system is held until an administrator releases it."

      - alert: FairhallUnsafeDatabase
        expr: max by (kind) (fairhall_database_warning{job="fairhall"}) == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "A setting of PostgreSQL could lose a payment: {{ $labels.kind }}."

      # A held system does no timed work, and has an alert of its own.
      - alert: FairhallTimedWorkLate
        expr: max(fairhall_due_late_seconds{job="fairhall"}) > 60 unless max(fairhall_held{job="fairhall"}) == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "Draws, calls or settlements are over a minute late."

      # A route's count of 500s appears with its first, at 1, and rate() alone would miss that one.
      - alert: FairhallErrors
        expr: >-
          count(
            rate(fairhall_requests_total{job="fairhall", status="500"}[5m]) > 0
            or (fairhall_requests_total{job="fairhall", status="500"}
                unless fairhall_requests_total{job="fairhall", status="500"} offset 5m)
          )
        labels:
          severity: warning
        annotations:
          summary: "Requests have failed with 500. The nodes' logs have the frames."

      - alert: FairhallOverloaded
        expr: sum by (instance, queue) (rate(fairhall_shed_total{job="fairhall"}[2m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The node {{ $labels.instance }} is turning callers away: {{ $labels.queue }}."

      - alert: FairhallChainBacklog
        expr: max(fairhall_chain_backlog{job="fairhall"}) > 10000 unless max(fairhall_held{job="fairhall"}) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The hash chain is not keeping up with the writes."

      - alert: FairhallClockSetBack
        expr: max(fairhall_clock_lead_seconds{job="fairhall"}) > 5
        labels:
          severity: warning
        annotations:
          summary: "The database's clock was set back, and Fairhall's time is ahead of it."

      - alert: FairhallDrawWaiting
        expr: max(fairhall_beacon_wait_seconds{job="fairhall"}) > 60 unless max(fairhall_held{job="fairhall"}) == 1
        labels:
          severity: critical
        annotations:
          summary: "A sealed round has waited over a minute for the witness or the beacon."

      - alert: FairhallOfficeAlerts
        expr: max(fairhall_alerts_standing{job="fairhall"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The Office has alerts that nobody has cleared."

      # A day, the hour that a change of clocks can add to it, and an hour to run.
      - alert: FairhallBackupOld
        expr: min(fairhall_backup_age_seconds{job="fairhall"}) > 26 * 3600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "There has been no backup for 26 hours."

      - alert: FairhallAuditOld
        expr: min(fairhall_audit_age_seconds{job="fairhall"}) > 26 * 3600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "No audit has passed for 26 hours."

      - alert: FairhallFullAuditOld
        expr: min(fairhall_full_audit_age_seconds{job="fairhall"}) > 8 * 86400
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "No full audit has passed for 8 days."
