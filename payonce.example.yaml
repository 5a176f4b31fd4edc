# Copy to payonce.yaml and keep the gateways that you use.
# ${NAME} is read from the environment. Every field: docs/configuration.md.

listen: 127.0.0.1:8080
public_url: https://pay.example.com # where gateways call back
database_url: ${DATABASE_URL} # or data_dir: ./data for the embedded database
timezone: Africa/Lusaka # where finance's day ends
# metrics_listen: 127.0.0.1:9090

# The first gateway that fits the method, currency and operator takes the payment.
gateways:
  - name: stripe
    driver: stripe
    currencies: [USD, ZAR, ZMW]
    secret_key: ${STRIPE_SECRET_KEY}
    # publishable_key: pk_live_... # handed to mobile SDKs
    webhook_secrets: ["${STRIPE_WEBHOOK_SECRET}"]

  - name: mtn-zm
    driver: mtnmomo
    currencies: [ZMW]
    target_environment: mtnzambia
    collection: {subscription_key: "${MTN_KEY}", api_user: "${MTN_USER}", api_key: "${MTN_SECRET}"}
    # disbursement: the same three, for refunds

  # - name: airtel-zm
  #   driver: airtel
  #   currencies: [ZMW]
  #   country: ZM
  #   client_id: ${AIRTEL_CLIENT_ID}
  #   client_secret: ${AIRTEL_CLIENT_SECRET}

  # - name: daraja # Safaricom may refuse callback URLs that spell "mpesa"
  #   driver: mpesa
  #   currencies: [KES]
  #   shortcode: "174379"
  #   passkey: ${MPESA_PASSKEY}
  #   consumer_key: ${MPESA_CONSUMER_KEY}
  #   consumer_secret: ${MPESA_CONSUMER_SECRET}

  # - name: paystack
  #   driver: paystack
  #   currencies: [NGN]
  #   secret_key: ${PAYSTACK_SECRET_KEY}

  # - name: pawapay
  #   driver: pawapay
  #   currencies: [ZMW, MWK, TZS, UGX]
  #   api_token: ${PAWAPAY_API_TOKEN}
