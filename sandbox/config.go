package sandbox

import "strings"

// The only credentials that the sandbox accepts. None opens a real account.
//
//nolint:gosec // published test values
const (
	StripeSecretKey      = "sk_test_sandboxstripe"
	StripePublishableKey = "pk_test_sandboxstripe"
	StripeWebhookSecret  = "whsec_sandboxstripe"

	MTNCollectionSubscriptionKey   = "sandbox-collection-subscription"
	MTNCollectionUser              = "c011ec71-0a5d-4b0c-8a11-5a4db0c5a001"
	MTNCollectionKey               = "sandbox-collection-key"
	MTNDisbursementSubscriptionKey = "sandbox-disbursement-subscription"
	MTNDisbursementUser            = "d15b025e-0a5d-4b0c-8a11-5a4db0c5a002"
	MTNDisbursementKey             = "sandbox-disbursement-key"

	AirtelClientID     = "sandbox-airtel-client"
	AirtelClientSecret = "sandbox-airtel-secret"

	MPesaShortcode          = "174379"
	MPesaPasskey            = "sandbox-daraja-passkey"
	MPesaConsumerKey        = "sandbox-daraja-consumer"
	MPesaConsumerSecret     = "sandbox-daraja-secret"
	MPesaInitiator          = "sandbox-initiator"
	MPesaSecurityCredential = "sandbox-daraja-credential"

	PaystackSecretKey = "sk_test_sandboxpaystack"

	PawaPayToken = "sandbox-pawapay-token"
)

// Names gives, for each driver, the name that its gateway has in Config.
var Names = map[string]string{
	Stripe: "stripe", MTN: "mtn-zm", Airtel: "airtel-zm", MPesa: "ke-paybill", Paystack: "paystack", PawaPay: "pawapay",
}

// Config returns the YAML `gateways:` block that points payonce at a sandbox
// served at baseURL.
func Config(baseURL string) string {
	var yaml strings.Builder
	yaml.WriteString("gateways:\n")
	entry := func(driver, currencies string, settings ...string) {
		yaml.WriteString("  - " + strings.Join(append([]string{
			"name: " + Names[driver],
			"driver: " + driver,
			"currencies: [" + currencies + "]",
			"base_url: " + strings.TrimRight(baseURL, "/") + "/" + driver,
			"first_check: 2s",
		}, settings...), "\n    ") + "\n")
	}
	product := func(name string, p mtnProduct) string {
		return name + ": {subscription_key: " + p.subscriptionKey + ", api_user: " + p.user + ", api_key: " + p.key + "}"
	}
	entry(Stripe, "USD, EUR, ZAR, ZMW, XOF, ISK", "secret_key: "+StripeSecretKey,
		"publishable_key: "+StripePublishableKey, "webhook_secrets: ["+StripeWebhookSecret+"]")
	entry(MTN, "ZMW", "target_environment: mtnzambia",
		product("collection", mtnCollection), product("disbursement", mtnDisbursement))
	entry(Airtel, "ZMW", "country: ZM", "client_id: "+AirtelClientID, "client_secret: "+AirtelClientSecret)
	entry(MPesa, "KES", `shortcode: "`+MPesaShortcode+`"`, "passkey: "+MPesaPasskey,
		"consumer_key: "+MPesaConsumerKey, "consumer_secret: "+MPesaConsumerSecret,
		"initiator: "+MPesaInitiator, "security_credential: "+MPesaSecurityCredential)
	entry(Paystack, "NGN, GHS, ZAR", "secret_key: "+PaystackSecretKey)
	entry(PawaPay, "ZMW, MWK, UGX, TZS", "api_token: "+PawaPayToken)
	return yaml.String()
}
