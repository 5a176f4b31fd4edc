# promtool test rules deploy/alerts_test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a healthy replica raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="payonce", instance="a"}', values: 1x120}
      - {series: 'payonce_gateway_breaker_open{instance="a", gateway="mtn"}', values: 0x120}
      - {series: 'payonce_open_payments{instance="a", gateway="mtn"}', values: 40x120}
      - {series: 'payonce_oldest_open_payment_seconds{gateway="mtn"}', values: 900x120}
      - {series: 'payonce_reconciler_lag_seconds{gateway="mtn"}', values: 1x120}
      - {series: 'payonce_http_request_seconds_count{route="/v1/payment_intents", code="201"}', values: 0+600x120}
      - {series: 'payonce_http_request_seconds_count{route="/v1/payment_intents", code="503"}', values: 0+1x120}
      - {series: 'payonce_gateway_call_seconds_count{gateway="mtn", result="ok"}', values: 0+600x120}
      - {series: 'payonce_gateway_call_seconds_count{gateway="mtn", result="error"}', values: 0+6x120}
      - {series: 'payonce_outcomes_total{gateway="mtn", type="payment_intent.succeeded", source="poll"}', values: 0+50x120}
      - {series: 'payonce_outcomes_total{gateway="mtn", type="payment_intent.succeeded", source="webhook"}', values: 0+500x120}
      - {series: 'payonce_open_discrepancies{kind="duplicate_payment"}', values: 0x120}
      - {series: payonce_delivery_lag_seconds, values: 1x120}
      - {series: payonce_failed_deliveries, values: 0x120}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 2h, exp_samples: []}

  - name: every fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="payonce", instance="a"}', values: 0x120}
      - {series: 'payonce_gateway_breaker_open{instance="a", gateway="mtn"}', values: 1x120}
      - {series: 'payonce_oldest_open_payment_seconds{gateway="mtn"}', values: 90000x120}
      - {series: 'payonce_reconciler_lag_seconds{gateway="mtn"}', values: 600x120}
      - {series: 'payonce_http_request_seconds_count{route="/v1/payment_intents", code="429"}', values: 0+600x120}
      - {series: 'payonce_http_request_seconds_count{route="/v1/payment_intents", code="503"}', values: 0+100x120}
      - {series: 'payonce_gateway_call_seconds_count{gateway="quiet", result="error"}', values: 0+1x120}
      - {series: 'payonce_outcomes_total{gateway="mtn", type="payment_intent.succeeded", source="poll"}', values: 0+50x120}
      - {series: 'payonce_open_discrepancies{kind="duplicate_payment"}', values: 1x120}
      - {series: payonce_delivery_lag_seconds, values: 900x120}
      - {series: payonce_failed_deliveries, values: 3x120}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="PayonceDown"}', value: 1}
          - {labels: '{alertname="PayonceDatabaseDown"}', value: 1}
          - {labels: '{alertname="PayonceErrors"}', value: 1}
          - {labels: '{alertname="PayonceOverloaded"}', value: 1}
          - {labels: '{alertname="PayonceGatewayDown"}', value: 2} # by its breaker, and with too few calls to trip one
          - {labels: '{alertname="PayonceCallbacksMissing"}', value: 1}
          - {labels: '{alertname="PayonceReconcilerBehind"}', value: 1}
          - {labels: '{alertname="PayoncePaymentStuck"}', value: 1}
          - {labels: '{alertname="PayonceMoneyInDoubt"}', value: 1}
          - {labels: '{alertname="PayonceDeliveriesBehind"}', value: 1}
          - {labels: '{alertname="PayonceDeliveriesFailing"}', value: 1}
