# Prometheus rules for a scrape job named payonce. docs/operations.md says what to do for each.
# Gauges that come from the database are the same on every replica, hence max and not sum.
groups:
  - name: payonce
    rules:
      - alert: PayonceDown
        expr: absent(up{job="payonce"} == 1)
        for: 1m
        labels: {severity: page}
        annotations: {summary: No replica is running.}

      - alert: PayonceDatabaseDown
        expr: count by (instance) (payonce_gateway_breaker_open) unless count by (instance) (payonce_open_payments)
        for: 1m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} cannot read the database."}

      - alert: PayonceErrors
        expr: >-
          sum(rate(payonce_http_request_seconds_count{code=~"5..", route=~"/v1/.*|/webhooks/.*"}[5m]))
          / sum(rate(payonce_http_request_seconds_count{route=~"/v1/.*|/webhooks/.*"}[5m])) > 0.05
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $value | humanizePercentage }} of calls fail."}

      - alert: PayonceOverloaded
        expr: sum(rate(payonce_http_request_seconds_count{code="429"}[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: New payments are being turned away.}

      # A breaker lets a trial call through every few seconds, so a scrape can miss it.
      - alert: PayonceGatewayDown
        expr: >-
          max by (gateway) (max_over_time(payonce_gateway_breaker_open[1m])) == 1
          or sum by (gateway) (rate(payonce_gateway_call_seconds_count{result="error"}[5m]))
          / sum by (gateway) (rate(payonce_gateway_call_seconds_count[5m])) > 0.5
        for: 3m
        labels: {severity: page}
        annotations: {summary: "Most calls to {{ $labels.gateway }} fail."}

      - alert: PayonceCallbacksMissing
        expr: >-
          sum by (gateway) (increase(payonce_outcomes_total{type="payment_intent.succeeded", source="poll"}[30m])) > 20
          unless sum by (gateway) (increase(payonce_outcomes_total{source="webhook"}[30m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Only polling ends payments at {{ $labels.gateway }}."}

      - alert: PayonceReconcilerBehind
        expr: max by (gateway) (payonce_reconciler_lag_seconds) > 120
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Checks at {{ $labels.gateway }} are {{ $value | humanizeDuration }} late."}

      - alert: PayoncePaymentStuck
        expr: max by (gateway) (payonce_oldest_open_payment_seconds) > 24 * 3600
        labels: {severity: ticket}
        annotations: {summary: "A payment at {{ $labels.gateway }} has been open for over a day."}

      - alert: PayonceMoneyInDoubt
        expr: max by (kind) (payonce_open_discrepancies{kind=~"duplicate_payment|amount_mismatch|status_mismatch|late_success|dispute"}) > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Open discrepancies of kind {{ $labels.kind }}: {{ $value }}."}

      - alert: PayonceDeliveriesBehind
        expr: max(payonce_delivery_lag_seconds) > 300
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Merchants hear of payments {{ $value | humanizeDuration }} late."}

      - alert: PayonceDeliveriesFailing
        expr: max(payonce_failed_deliveries) > 0
        for: 1h
        labels: {severity: ticket}
        annotations: {summary: "Webhooks that merchants have not accepted: {{ $value }}."}
