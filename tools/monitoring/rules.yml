# Prometheus's rules for the metrics of gflops. Name this file under rule_files.
groups:
  - name: gflops
    rules:
      # Flop per second of the processes that are alive.
      - record: job_id:gflops_flop:rate5m
        expr: |
          sum by (job_id) (
            rate(gflops_flop_total[5m])
            and on (host, process)
            gflops_alive_until_timestamp_seconds > timestamp(gflops_alive_until_timestamp_seconds)
          )

      # A job's usual rate is its median over six hours, less the last quarter of an hour. It has one
      # after half an hour, unless it hardly computes.
      - alert: GflopsJobSlow
        expr: |
          job_id:gflops_flop:rate5m
            / (quantile_over_time(0.5, job_id:gflops_flop:rate5m[6h] offset 15m) > 1e7) < 0.5
          and job_id:gflops_flop:rate5m offset 30m
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Job {{ $labels.job_id }} computes at {{ $value | humanizePercentage }} of its usual rate.
