package statement

import (
	"regexp"
	"strings"

	"github.com/payonce/payonce/models"
)

// layouts are tried together; the one that knows most of a header's names wins,
// and the earlier on a tie.
var layouts = []*layout{
	&plain, &stripeActivity, stripePayouts(), &stripeHistory, &stripePayments,
	&paystack, mpesaShort(), &mpesaOrganisation, &mtn, &pawaPay,
}

var plain = layout{
	Layout: Layout{Name: "plain", ListsRefunds: true},
	columns: columns{
		fieldTime: {"date"}, fieldType: {"type"}, fieldAmount: {"amount"}, fieldFee: {"fee"},
		fieldCurrency: {"currency"}, fieldStatus: {"status"}, fieldDescription: {"description"},
		fieldSourceID: {"id"}, fieldReference: {"reference"}, fieldGatewayID: {"gateway_id"},
	},
	required: []field{fieldTime, fieldType, fieldAmount},
	idAdvice: []string{"reference", "id"},
	paid:     strings.Fields("success successful succeeded completed paid transactionsuccess"),
	unpaid:   strings.Fields("failed pending canceled cancelled expired transactionfailed"),
	rules: []rule{
		on(fieldType, models.LineCollection, in, "collection payment"),
		unsigned(models.LineRefund, out, "refund"),
		unsigned(models.LineRefund, in, "refundreversal"),
		unsigned(models.LineFee, out, "fee"),
		unsigned(models.LineFee, in, "feereversal"),
		unsigned(models.LineDispute, out, "dispute"),
		unsigned(models.LineDispute, in, "disputereversal"),
		unsigned(models.LinePayout, out, "payout"),
		unsigned(models.LinePayout, in, "payoutreversal"),
		on(fieldType, models.LineInternal, either, "internal"),
		on(fieldType, models.LineOther, either, "other"),
	},
	rowID: fieldSourceID, sharedID: true,
}

var stripeRules = []rule{
	on(fieldType, models.LineCollection, in, "charge payment"),
	on(fieldType, models.LineRefund, out, "refund paymentrefund"),
	on(fieldType, models.LineRefund, in, "refundfailure"),
	on(fieldType, models.LineDispute, either, "dispute disputereversal"),
	on(fieldType, models.LineFee, either, "fee tax stripefee stripefxfee taxfee networkcost"),
	on(fieldType, models.LinePayout, either, "payout payoutreversal payoutcancel payoutfailure"),
	on(fieldType, models.LineInternal, either, "riskreservedfunds reservedfunds payoutminimumbalance*"),
	// The balance history calls a dispute an adjustment; its source tells it from the rest.
	on(fieldSourceID, models.LineDispute, either, "du* dp*"),
}

var stripeActivity = layout{
	Layout: Layout{Name: "stripe-balance-activity", Driver: "stripe", ListsRefunds: true},
	columns: columns{
		fieldEntryID: {"balance_transaction_id"}, fieldTime: {"created_utc", "created"},
		fieldType: {"reporting_category"}, fieldCurrency: {"currency"}, fieldDescription: {"description"},
		fieldAmount: {"gross"}, fieldFee: {"fee"}, fieldNet: {"net"},
		fieldCharged: {"customer_facing_amount"}, fieldChargedCurrency: {"customer_facing_currency"},
		fieldSourceID: {"source_id"}, fieldOriginal: {"charge_id"}, fieldReceipt: {"charge_id"}, fieldGatewayID: {"payment_intent_id"},
		fieldReference: {"refund_metadata[refund_id]", "payment_metadata[payment_id]", "payment_metadata[reference]"},
	},
	required: []field{fieldTime, fieldType, fieldAmount, fieldFee},
	also:     []string{"available_on_utc", "available_on"},
	idAdvice: []string{"payment_intent_id", "source_id", "payment_metadata[payment_id]"},
	rules:    stripeRules,
	rowID:    fieldEntryID,
}

func stripePayouts() *layout {
	l := stripeActivity
	l.Name = "stripe-payout-reconciliation"
	l.also = append([]string{"automatic_payout_id", "automatic_payout_effective_at", "automatic_payout_effective_at_utc"}, l.also...)
	return &l
}

var stripeHistory = layout{
	Layout: Layout{Name: "stripe-balance-history", Driver: "stripe", ListsRefunds: true},
	columns: columns{
		fieldEntryID: {"id"}, fieldTime: {"Created (UTC)", "Created date (UTC)", "Created"},
		fieldType: {"Type"}, fieldCurrency: {"Currency"}, fieldDescription: {"Description"},
		fieldAmount: {"Amount"}, fieldFee: {"Fee"}, fieldNet: {"Net"},
		fieldCharged: {"Customer Facing Amount"}, fieldChargedCurrency: {"Customer Facing Currency"},
		fieldSourceID:  {"Source"},
		fieldReference: {"refund_id (metadata)", "payment_id (metadata)", "reference (metadata)"},
	},
	required:        []field{fieldTime, fieldType, fieldAmount, fieldFee},
	also:            []string{"Available On (UTC)", "Transfer", "Transfer Date (UTC)", "Transfer Group"},
	idAdvice:        []string{"Source", "payment_id (metadata)"},
	rules:           stripeRules,
	fromDescription: [fieldCount]*regexp.Regexp{fieldOriginal: regexp.MustCompile(`(?i)^Chargeback .*\b((?:ch|py)_\w+)$`)},
	rowID:           fieldEntryID,
}

var stripePayments = layout{
	Layout: Layout{Name: "stripe-payments", Driver: "stripe"},
	columns: columns{
		fieldReceipt: {"id"}, fieldTime: {"Created date (UTC)", "Created (UTC)"}, fieldGatewayID: {"PaymentIntent ID"},
		fieldStatus: {"Status"}, fieldCaptured: {"Captured"}, fieldDescription: {"Description"},
		fieldAmount: {"Converted Amount", "Amount"}, fieldCurrency: {"Converted Currency", "Currency"}, fieldFee: {"Fee"},
		fieldCharged: {"Amount"}, fieldChargedCurrency: {"Currency"},
		fieldRefunded: {"Converted Amount Refunded", "Amount Refunded"}, fieldRefundedTime: {"Refunded date (UTC)"},
		fieldReference: {"payment_id (metadata)", "reference (metadata)"},
	},
	required: []field{fieldTime, fieldStatus, fieldAmount, fieldRefunded, fieldFee},
	also:     []string{"Decline Reason", "Seller Message", "Taxes On Fee", "Transfer"},
	idAdvice: []string{"id", "payment_id (metadata)"},
	paid:     strings.Fields("paid succeeded refunded partiallyrefunded partialrefund refundpending disputed disputelost disputewon"),
	unpaid: strings.Fields("failed canceled cancelled blocked incomplete pending processing uncaptured expired " +
		"requirespaymentmethod requiresconfirmation requiresaction requirescapture"),
	rules: []rule{on(fieldStatus, models.LineCollection, in, "*")},
	rowID: fieldReceipt,
}

var paystack = layout{
	Layout: Layout{Name: "paystack-transactions", Driver: "paystack"},
	columns: columns{
		fieldReference: {"Reference"}, fieldGatewayID: {"Transaction ID"}, fieldEntryID: {"Transaction ID"},
		fieldTime: {"Transaction Date"}, fieldStatus: {"Status"}, fieldCurrency: {"Currency"},
		fieldAmount: {"Amount Paid"}, fieldFee: {"Total Fees", "Paystack Fees"},
		fieldNet: {"Amount Due"}, fieldSplit: {"Subaccount Amount Due"}, fieldDescription: {"Gateway Response"},
	},
	required: []field{fieldTime, fieldStatus, fieldAmount, fieldFee},
	also:     []string{"Settlement Date", "Channel", "Requested Amount"},
	idAdvice: []string{"Reference", "Transaction ID"},
	// A reversed payment was collected first; the file does not say how much went back.
	paid:   strings.Fields("success reversed reversalpending"),
	unpaid: strings.Fields("failed abandoned ongoing pending processing queued"),
	rules:  []rule{on(fieldStatus, models.LineCollection, in, "*")},
	rowID:  fieldEntryID,
}

var mpesaOrganisation = layout{
	Layout: Layout{Name: "mpesa-organisation", Driver: "mpesa"},
	columns: columns{
		fieldReceipt: {"Receipt No."}, fieldTime: {"Completion Time"}, fieldStatus: {"Transaction Status"},
		fieldDescription: {"Details"}, fieldType: {"Reason Type"}, fieldCurrency: {"Currency"},
		fieldAmount: {"Paid In"}, fieldWithdrawn: {"Withdrawn"},
		fieldReference: {"A/C No."}, fieldOriginal: {"Linked Transaction ID"},
	},
	required: []field{fieldTime, fieldDescription, fieldStatus, fieldAmount, fieldWithdrawn},
	also:     []string{"Initiation Time", "Balance Confirmed", "Other Party Info"},
	idAdvice: []string{"Receipt No.", "A/C No."},
	zone:     "Africa/Nairobi", currency: "KES",
	dayFirst:   regexp.MustCompile(`^\d\d[-/]\d\d[-/]\d{4} \d\d:\d\d:\d\d$`),
	receiptDay: mpesaReceiptDay,
	paid:       []string{"completed"},
	unpaid:     strings.Fields("failed cancelled canceled declined expired pending authorized"),
	// Payers type the end of the details, so money in is told by their start.
	rules: []rule{
		on(fieldDescription, models.LineCollection, in, "paybillfrom* paybillonlinefrom* businesspaybill* smallbusinesspay* "+
			"merchantpaymentfrom* merchantpaymentonlinefrom* paymerchantfrom* customermerchantpayment* buygoodsfrom*"),
		on(fieldDescription, models.LineFee, out, "*charge"),
		on(fieldDescription, models.LineRefund, out, "payutilityreversal* paymerchantreversal*"),
		on(fieldDescription, models.LineInternal, either, "utilityaccountto* merchantaccountto* organizationsettlementaccountto* organizationmmfaccountto*"),
		on(fieldDescription, models.LinePayout, out, "agencywithdrawaloffunds* organizationwithdrawaloffunds*"),
		on(fieldType, models.LineCollection, in, "payutility payutilitywithod* paybillonline paymerchant"),
	},
	fromDescription: [fieldCount]*regexp.Regexp{fieldReference: regexp.MustCompile(`(?i) Acc\. ?(.*)$`)},
	rowID:           fieldReceipt, sharedID: true,
}

func mpesaShort() *layout {
	l := mpesaOrganisation
	l.Name, l.also = "mpesa-short", []string{"Balance (KSHs)"}
	l.columns = columns{
		fieldReceipt: {"Receipt No"}, fieldTime: {"Completion Time"}, fieldStatus: {"Transaction Status"}, fieldDescription: {"Details"},
		fieldAmount: {"Paid In (KSHs)", "Paid In"}, fieldWithdrawn: {"Withdrawn (KSHs)", "Withdrawn"},
	}
	return &l
}

// An M-Pesa receipt starts with its year, month and day: UC9 is 9 March 2026.
func mpesaReceiptDay(receipt string, year, month, day int) bool {
	const letters, days = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "123456789ABCDEFGHIJKLMNOPQRSTUV"
	return month <= 12 && strings.HasPrefix(receipt, string([]byte{letters[(year+22)%26], letters[month-1], days[day-1]}))
}

var mtn = layout{
	Layout: Layout{Name: "mtn-momo-transactions", Driver: "mtnmomo"},
	columns: columns{
		fieldEntryID: {"Id"}, fieldReceipt: {"Id"}, fieldReference: {"External id", "External Transaction Id"},
		fieldTime: {"Date"}, fieldStatus: {"Status"}, fieldType: {"Type"}, fieldDescription: {"To message"},
		fieldAmount: {"Amount"}, fieldCurrency: {"Currency"}, fieldFee: {"To / Fee", "Fee"}, fieldFeeOut: {"From / Fee", "Fee"},
	},
	required: []field{fieldTime, fieldStatus, fieldType, fieldAmount, fieldFee},
	also:     []string{"Provider category", "From", "From name", "To", "To name", "Initiated by", "On behalf of"},
	idAdvice: []string{"External id", "Id"},
	paid:     []string{"successful"},
	unpaid:   strings.Fields("failed pending rejected expired"),
	rules: []rule{
		on(fieldType, models.LineCollection, in, "debit payment"),
		on(fieldType, models.LineRefund, out, "refund reversal"),
		on(fieldType, models.LineOther, either, "transfer cashin"),
	},
	rowID: fieldEntryID,
}

var pawaPay = layout{
	Layout: Layout{Name: "pawapay-statement", Driver: "pawapay", ListsRefunds: true},
	columns: columns{
		fieldReference: {"Transaction ID"}, fieldTime: {"Creation date"}, fieldType: {"Type"},
		fieldAmount: {"Amount"}, fieldCurrency: {"Currency"}, fieldDescription: {"Reason"},
	},
	required: []field{fieldTime, fieldType, fieldAmount},
	also:     []string{"MSISDN", "MNO", "Metadata"},
	idAdvice: []string{"Transaction ID"},
	zone:     "UTC",
	rules: []rule{
		on(fieldType, models.LineCollection, in, "deposit"),
		on(fieldType, models.LineOther, either, "adjustment* compensation* payout failedpayoutrefund"),
		on(fieldType, models.LineFee, either, "*fees *fee"),
		on(fieldType, models.LineRefund, out, "refund"),
		on(fieldType, models.LineRefund, in, "failedrefundrefund"),
		on(fieldType, models.LinePayout, out, "withdrawal"),
	},
	rowID: fieldReference, sharedID: true,
}
