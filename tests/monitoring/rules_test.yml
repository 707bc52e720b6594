# For promtool test rules. A step of 60e9 a minute is 1 GFlops. A process that is alive keeps its
# deadline 20 s ahead.
rule_files: [../../tools/monitoring/rules.yml]
tests:
  - name: a job whose rate falls to a quarter after an hour
    interval: 1m
    input_series:
      - series: gflops_flop_total{job_id="7", host="n0", process="a", precision="f64"}
        values: 0+60e9x60 3615e9+15e9x60
      - series: gflops_flop_total{job_id="7", host="n1", process="b", precision="f64"}
        values: 0+60e9x60 3615e9+15e9x60
      - series: gflops_alive_until_timestamp_seconds{job_id="7", host="n0", process="a"}
        values: 20+60x120
      - series: gflops_alive_until_timestamp_seconds{job_id="7", host="n1", process="b"}
        values: 20+60x120
    promql_expr_test:
      - expr: round(job_id:gflops_flop:rate5m)
        eval_time: 30m
        exp_samples: [{labels: '{job_id="7"}', value: 2e9}]
    alert_rule_test:
      - {eval_time: 75m, alertname: GflopsJobSlow}
      - eval_time: 80m
        alertname: GflopsJobSlow
        exp_alerts:
          - exp_labels: {job_id: "7", severity: warning}
            exp_annotations: {summary: Job 7 computes at 25% of its usual rate.}

  - name: of three jobs whose counts stand still, only the one that is alive
    interval: 1m
    input_series:
      - series: gflops_flop_total{job_id="hangs", process="a"}
        values: 0+60e9x60 3600e9x60
      - series: gflops_alive_until_timestamp_seconds{job_id="hangs", process="a"}
        values: 20+60x120
      - series: gflops_flop_total{job_id="ended", process="b"}
        values: 0+60e9x60 3600e9x60
      - series: gflops_alive_until_timestamp_seconds{job_id="ended", process="b"}
        values: 20+60x59 3600x60
      - series: gflops_flop_total{job_id="killed", process="c"}
        values: 0+60e9x60 3600e9x60
      - series: gflops_alive_until_timestamp_seconds{job_id="killed", process="c"}
        values: 20+60x60 3620x60
    alert_rule_test:
      - eval_time: 90m
        alertname: GflopsJobSlow
        exp_alerts:
          - exp_labels: {job_id: hangs, severity: warning}
            exp_annotations: {summary: Job hangs computes at 0% of its usual rate.}

  - name: not a pause of ten minutes, a fall by a third, a short history or a job that hardly computes
    interval: 1m
    input_series:
      - series: gflops_flop_total{job_id="pauses", process="a"}
        values: 0+60e9x60 3600e9x9 3660e9+60e9x50
      - series: gflops_flop_total{job_id="third", process="a"}
        values: 0+60e9x60 3640e9+40e9x60
      - series: gflops_flop_total{job_id="young", process="a"}
        values: _x45 0+60e9x10 600e9x60
      - series: gflops_flop_total{job_id="idle", process="a"}
        values: 0+1000x60 60000x60
      - series: gflops_alive_until_timestamp_seconds{process="a"}
        values: 20+60x120
    alert_rule_test:
      - {eval_time: 72m, alertname: GflopsJobSlow}
      - {eval_time: 80m, alertname: GflopsJobSlow}
      - {eval_time: 85m, alertname: GflopsJobSlow}
