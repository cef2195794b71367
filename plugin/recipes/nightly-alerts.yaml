# Prometheus alert rules for a nightly run with -o prometheus. docs/guides/pipelines.md shows how to install them.
groups:
  - name: upgrade-preflight
    rules:
      - alert: UpgradePreflightBlocked
        expr: upgrade_preflight_verdict{verdict="blocked"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The next update of {{ $labels.cluster }} is blocked.
          description: Run oc upgrade-preflight on it for the cause and its fix.
      - alert: UpgradePreflightIncomplete
        expr: upgrade_preflight_verdict{verdict="incomplete"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The preflight cannot tell whether {{ $labels.cluster }} can be updated.
          description: The cluster was not reached, or something essential was not read. The run's log says which.
      # A night and two hours. A verdict stays as it is when runs stop, and a Pushgateway forgets it when it restarts.
      - alert: UpgradePreflightNotRunning
        expr: |
          time() - upgrade_preflight_last_run_timestamp_seconds > 26 * 3600
            or absent_over_time(upgrade_preflight_last_run_timestamp_seconds[26h])
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: No preflight has reported on {{ or $labels.cluster "any cluster" }} for 26 hours.
          description: Look at the nightly job, and at how its metrics reach Prometheus.
