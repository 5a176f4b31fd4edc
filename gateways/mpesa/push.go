package mpesa

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// promptLife is twice the time for which a phone shows a prompt.
const promptLife = 2 * time.Minute

var maxAmount = decimal.NewFromInt(250_000)

var failures = map[gateways.Text]models.FailureCode{
	"1":          models.FailInsufficientFunds,
	"2":          models.FailLimitReached,
	"3":          models.FailLimitReached,
	"4":          models.FailLimitReached,
	"8":          models.FailLimitReached,
	"17":         models.FailDeclined,
	"1019":       models.FailPayerTimedOut,
	"1037":       models.FailPayerTimedOut,
	"1032":       models.FailRejectedByPayer,
	"2001":       models.FailAuthentication,
	"8006":       models.FailAuthentication,
	"1025":       models.FailGatewayRefused,
	"1101":       models.FailGatewayRefused,
	"2028":       models.FailGatewayRefused,
	"SFC_IC0003": models.FailGatewayRefused,
}

func (d *driver) Check(p *models.Payment) error {
	if p.Amount.GreaterThan(maxAmount) {
		return models.Invalid("amount", "must be at most 250000 at this gateway")
	}
	return gateways.CheckDecimals(p.Amount, 0)
}

func (d *driver) withPassword(body map[string]string) map[string]string {
	timestamp := d.env.Now().In(nairobi).Format("20060102150405")
	body["BusinessShortCode"], body["Timestamp"] = d.Shortcode, timestamp
	body["Password"] = base64.StdEncoding.EncodeToString([]byte(d.Shortcode + d.Passkey + timestamp))
	return body
}

func (d *driver) Send(ctx context.Context, p *models.Payment) (models.Observation, error) {
	kind := "CustomerPayBillOnline"
	if d.Till != "" {
		kind = "CustomerBuyGoodsOnline"
	}
	answer, err := d.post(ctx, "/mpesa/stkpush/v1/processrequest", d.withPassword(map[string]string{
		"TransactionType":  kind,
		"Amount":           p.Amount.String(),
		"PartyA":           gateways.Digits(p),
		"PartyB":           cmp.Or(d.Till, d.Shortcode),
		"PhoneNumber":      gateways.Digits(p),
		"CallBackURL":      d.env.CallbackURL(p),
		"AccountReference": models.ShortReference(p.ID),
		"TransactionDesc":  "Payment",
	}))
	if err != nil {
		return gateways.SendFailed(err)
	}
	if !answer.accepted() || answer.CheckoutRequestID == "" {
		return answer.refusal()
	}
	o := gateways.Pending(models.AwaitingPayer, "accepted")
	o.GatewayID = string(answer.CheckoutRequestID)
	return o, nil
}

// Query never says "not found": Daraja cannot tell a push that it lacks from one in progress.
func (d *driver) Query(ctx context.Context, p *models.Payment) (models.Observation, error) {
	o, err := d.queryPush(ctx, p)
	paid := o.Outcome == models.OutcomeSucceeded
	overdue := o.GatewayID == "" && p.GatewayID == "" || d.env.Now().Sub(p.CreatedAt) > promptLife
	if paid && cmp.Or(o.Receipt, p.Receipt) == "" || !paid && o.Outcome != models.OutcomeFailed && overdue {
		if row, found := d.pull(ctx, p); found {
			return models.Observation{
				Outcome: models.OutcomeSucceeded, Evidence: "listed by Pull", GatewayID: o.GatewayID,
				Receipt: string(row.Receipt), Money: gateways.Reported(row.Amount, "", currency),
			}, nil
		}
		if paid {
			o.Watch = pullHistory
		}
	}
	return o, err
}

func (d *driver) askPush(ctx context.Context, id string) (answer, error) {
	return d.post(ctx, "/mpesa/stkpushquery/v1/query", d.withPassword(map[string]string{"CheckoutRequestID": id}))
}

func (d *driver) queryPush(ctx context.Context, p *models.Payment) (models.Observation, error) {
	id := cmp.Or(p.GatewayID, p.Hint.GatewayID)
	if id == "" {
		return models.Observation{Evidence: "no CheckoutRequestID to ask with"}, nil
	}
	answer, err := d.askPush(ctx, id)
	switch {
	case err != nil:
		return models.Observation{}, err
	case answer.says(catchAll, "being processed") && p.GatewayID != "":
		return gateways.Pending(models.AwaitingPayer, "processing"), nil
	case answer.says(catchAll, "being processed"):
		return models.Observation{Evidence: catchAll}, nil // also the answer for an id that does not exist
	case answer.httpStatus != http.StatusOK || answer.ResultCode == "":
		return answer.unexpected()
	case answer.CheckoutRequestID != "" && string(answer.CheckoutRequestID) != id:
		return models.Observation{}, gateways.ErrForeign
	}
	code := gateways.Code(answer.ResultCode)
	o := models.Observation{GatewayID: id, Evidence: "ResultCode " + code}
	switch why, failed := failures[answer.ResultCode]; {
	case code == "0":
		o.Outcome = models.OutcomeSucceeded
		if p.Hint.GatewayID == id {
			o.Receipt, o.Money = p.Hint.Receipt, p.Hint.Money
		}
	case code == "4999":
		o.Outcome, o.Reason = models.OutcomePending, models.AwaitingPayer
	case failed:
		o.Outcome, o.Failure = models.OutcomeFailed, models.NewFailure(why, code)
	}
	return o, nil
}
