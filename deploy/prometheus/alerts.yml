# Rules for a Prometheus job named "storehand". List this file under rule_files.
groups:
  - name: storehand
    rules:
      - alert: StorehandDown
        expr: up{job="storehand"} == 0
        for: 2m
        annotations:
          summary: The daemon does not answer. See its log.
      - alert: StorehandDatabaseDown
        expr: storehand_database_up == 0
        for: 2m
        annotations:
          summary: The database does not answer, so every call gets 503.
      - alert: StorehandKeeperDown
        expr: storehand_keeper_up == 0
        for: 5m
        annotations:
          summary: No job, schedule or revert runs. The daemon's log says why the keeper ends.
      - alert: StorehandCannotReadTheStore
        expr: storehand_store_model_age_seconds > 900
        for: 5m
        annotations:
          summary: The store is away, or rejects the keys. Run storehand doctor.
      - alert: StorehandChangeNeedsAPerson
        expr: storehand_open_changes{state=~"left_to_a_person|blocked"} > 0
        annotations:
          summary: An outcome is unknown, or a schedule went wrong. Open Approvals in the console.
      - alert: StorehandMirrorBehind
        expr: storehand_mirror_lag_seconds > 900 or storehand_mirror_in_trouble == 1
        for: 15m
        annotations:
          summary: Reports are out of date. The console's Health page has the cause.
      - alert: StorehandNearlyFull
        expr: storehand_workers{phase="serving"} / ignoring (phase) storehand_workers_limit >= 0.9
        for: 10m
        annotations:
          summary: New connections may wait. Raise max_workers, or add a machine.
      - alert: StorehandFailing
        expr: >-
          increase(storehand_http_requests_total{status="5xx"}[15m]) > 3
          or increase(storehand_children_lost_total[15m]) > 3
          or increase(storehand_reloads_total{outcome="failed"}[15m]) > 0
        annotations:
          summary: Requests, workers or a reload have failed. The daemon's log has each cause.
