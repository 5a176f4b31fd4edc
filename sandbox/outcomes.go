package sandbox

import "strings"

// The last three digits of a phone number pick the outcome, at every
// mobile-money gateway. Any ending that is not listed approves.
const (
	PhoneApproves          = "900"
	PhoneDeclines          = "901"
	PhoneInsufficientFunds = "902"
	PhoneSlow              = "903"
	PhoneLostReply         = "904"
	PhoneNoCallback        = "905"
	PhoneLateSuccess       = "906"
	PhoneWrongAmount       = "907"
	PhoneWaits             = "908"
	PhoneRefused           = "909"
	PhoneDeclinesSilently  = "910"
	PhoneRefundWaits       = "911"
	PhoneRefundFails       = "912"
)

// Card tokens pick the outcome at Stripe. The first group is Stripe's own.
const (
	CardApproves          = "pm_card_visa"
	CardDeclines          = "pm_card_visa_chargeDeclined"
	CardInsufficientFunds = "pm_card_visa_chargeDeclinedInsufficientFunds"
	CardAuthentication    = "pm_card_authenticationRequired"
	CardPendingRefund     = "pm_card_pendingRefund"
	CardRefundFails       = "pm_card_refundFail"
	CardDispute           = "pm_card_createDispute"

	CardSlow        = "pm_card_slow"
	CardLostReply   = "pm_card_lostReply"
	CardNoCallback  = "pm_card_noCallback"
	CardLateSuccess = "pm_card_lateSuccess"
	CardWrongAmount = "pm_card_wrongAmount"
	CardWaits       = "pm_card_processing"
)

// The local part of the payer's email picks the outcome on Paystack's hosted
// page, at any domain. With any other address, or with +wait before the @, the
// page waits for the payer.
const (
	EmailApproves          = "approve@example.com"
	EmailDeclines          = "decline@example.com"
	EmailInsufficientFunds = "insufficient@example.com"
	EmailSlow              = "slow@example.com"
	EmailLostReply         = "lostreply@example.com"
	EmailNoCallback        = "nocallback@example.com"
	EmailLateSuccess       = "latesuccess@example.com"
	EmailWrongAmount       = "wrongamount@example.com"
	EmailWaits             = "wait@example.com"
	EmailRefused           = "refuse@example.com"
	EmailRefundWaits       = "refundwaits@example.com"
	EmailRefundFails       = "refundfails@example.com"
)

// outcome is the script that one charge follows. The zero value approves.
type outcome struct {
	refused, slow, lostReply       bool // how the create is answered
	waits, authenticates           bool // the charge stays open for Approve or Decline
	declines, noFunds, lateSuccess bool
	wrongAmount, silent, disputed  bool

	refundWaits, refundSlow, refundFails, refundBounces bool

	cardCode, declineCode string
}

var phoneOutcomes = map[string]outcome{
	PhoneDeclines:          {declines: true},
	PhoneInsufficientFunds: {declines: true, noFunds: true},
	PhoneSlow:              {slow: true},
	PhoneLostReply:         {lostReply: true},
	PhoneNoCallback:        {silent: true},
	PhoneLateSuccess:       {declines: true, lateSuccess: true},
	PhoneWrongAmount:       {wrongAmount: true},
	PhoneWaits:             {waits: true},
	PhoneRefused:           {refused: true},
	PhoneDeclinesSilently:  {declines: true, silent: true},
	PhoneRefundWaits:       {refundWaits: true},
	PhoneRefundFails:       {refundFails: true},
}

var cardOutcomes = map[string]outcome{
	CardApproves:                           {},
	"pm_card_mastercard":                   {},
	CardDeclines:                           {declines: true},
	"pm_card_chargeDeclined":               {declines: true},
	CardInsufficientFunds:                  {declines: true, declineCode: "insufficient_funds"},
	CardDeclines + "LostCard":              {declines: true, declineCode: "lost_card"},
	CardDeclines + "StolenCard":            {declines: true, declineCode: "stolen_card"},
	CardDeclines + "VelocityLimitExceeded": {declines: true, declineCode: "card_velocity_exceeded"},
	"pm_card_radarBlock":                   {declines: true, declineCode: "fraudulent"},

	"pm_card_chargeDeclinedInsufficientFunds": {declines: true, declineCode: "insufficient_funds"},
	"pm_card_chargeDeclinedExpiredCard":       {declines: true, cardCode: "expired_card"},
	"pm_card_chargeDeclinedIncorrectCvc":      {declines: true, cardCode: "incorrect_cvc"},
	"pm_card_chargeDeclinedProcessingError":   {declines: true, cardCode: "processing_error"},

	CardAuthentication: {waits: true, authenticates: true, cardCode: "payment_intent_authentication_failure"},
	CardPendingRefund:  {refundSlow: true},
	CardRefundFails:    {refundBounces: true},
	CardDispute:        {disputed: true},
	CardSlow:           {slow: true},
	CardLostReply:      {lostReply: true},
	CardNoCallback:     {silent: true},
	CardLateSuccess:    {declines: true, lateSuccess: true},
	CardWrongAmount:    {wrongAmount: true},
	CardWaits:          {waits: true},
}

var emailOutcomes = map[string]outcome{
	EmailApproves:          {},
	EmailDeclines:          phoneOutcomes[PhoneDeclines],
	EmailInsufficientFunds: phoneOutcomes[PhoneInsufficientFunds],
	EmailSlow:              phoneOutcomes[PhoneSlow],
	EmailLostReply:         {lostReply: true, waits: true}, // the link was in the reply, so nobody can pay
	EmailNoCallback:        phoneOutcomes[PhoneNoCallback],
	EmailLateSuccess:       phoneOutcomes[PhoneLateSuccess],
	EmailWrongAmount:       phoneOutcomes[PhoneWrongAmount],
	EmailRefused:           phoneOutcomes[PhoneRefused],
	EmailRefundWaits:       phoneOutcomes[PhoneRefundWaits],
	EmailRefundFails:       phoneOutcomes[PhoneRefundFails],
}

func phoneOutcome(phone string) outcome { return phoneOutcomes[phone[max(0, len(phone)-3):]] }

func emailOutcome(email string) outcome {
	local, _, _ := strings.Cut(strings.ToLower(email), "@")
	local, tagged := strings.CutSuffix(local, "+wait")
	o, scripted := emailOutcomes[local+"@example.com"]
	o.waits = o.waits || tagged || !scripted
	return o
}
