package sample

import (
	"cmp"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

// till is a way in which the shop takes money.
type till struct {
	currency     string
	phonePrefix  string // none for cards
	least, most  int    // price
	cents        string
	silentOneIn  int // how often the gateway's callback never comes
	shareOfSales int
}

var (
	mtn    = till{"ZMW", "+260966", 40, 1200, "", 4, 4}
	airtel = till{"ZMW", "+260977", 40, 900, "", 12, 2}
	mpesa  = till{"KES", "+254712", 250, 6000, "", 0, 2}
	cards  = till{"USD", "", 12, 180, ".95", 0, 2}
)

// story is what happens to a payment once it is made.
type story struct {
	value       string // the sandbox's phone ending or card token, where it matters
	soon, later []step
}

var (
	paid         = story{soon: []step{approve, await(models.StatusSucceeded)}}
	paidSilently = story{value: sandbox.PhoneNoCallback, soon: []step{approve, check}}
	refunded     = story{soon: paid.soon, later: []step{refund}}
	declined     = story{value: sandbox.PhoneDeclines, soon: []step{decline, await(models.StatusFailed)}}
	noFunds      = story{value: sandbox.PhoneInsufficientFunds, soon: declined.soon}
	stuck        = story{value: sandbox.PhoneWaits, later: []step{check}}

	cardPaid     = story{value: sandbox.CardApproves}
	cardRefunded = story{value: sandbox.CardApproves, later: []step{refund}}
	cardDeclined = story{value: sandbox.CardInsufficientFunds}
	cardLeft     = story{later: []step{check}}
)

// troubles are the days, from the first, on which something needs a person.
var troubles = map[int]struct {
	till  till
	story story
}{
	13: {airtel, story{value: sandbox.PhoneWaits, later: []step{check, decline, await(models.StatusFailed)}}},
	16: {mpesa, stuck},
	18: {mtn, story{value: sandbox.PhoneDeclinesSilently, soon: []step{decline, check}, later: []step{approve}}}, // only its statement tells
	20: {cards, story{value: sandbox.CardApproves, later: []step{dispute}}},
	23: {airtel, story{value: sandbox.PhoneDeclines, soon: declined.soon, later: []step{approve, await(models.StatusSucceeded)}}},
	25: {cards, story{value: sandbox.CardWrongAmount, later: []step{check}}},
	26: {mtn, stuck},
	28: {airtel, stuck},
}

var goods = []string{"Groceries", "School books", "Solar lantern", "Cooking gas refill", "Seed and fertiliser", "Phone repair", "Work boots", "Water filter"}

// sale is one invented payment.
type sale struct {
	story
	request models.PaymentRequest
	id      uuid.UUID
}

func (h *history) ordinarySales(weekday time.Weekday) (sales []*sale) {
	busy := [...]int{2, 4, 4, 5, 5, 7, 6}[weekday]
	for range busy - 1 + h.dice.IntN(3) {
		roll := h.dice.IntN(10)
		for _, t := range []till{mtn, airtel, mpesa, cards} {
			if roll -= t.shareOfSales; roll < 0 {
				sales = append(sales, h.newSale(t, h.ordinaryStory(t)))
				break
			}
		}
	}
	return sales
}

func (h *history) ordinaryStory(t till) story {
	common, rare := paid, []story{declined, declined, noFunds, refunded}
	if t == cards {
		common, rare = cardPaid, []story{cardDeclined, cardLeft, cardLeft, cardRefunded}
	}
	if roll := h.dice.IntN(24); roll < len(rare) {
		return rare[roll]
	}
	if t.silentOneIn > 0 && h.dice.IntN(t.silentOneIn) == 0 {
		return paidSilently
	}
	return common
}

func (h *history) newSale(t till, plot story) *sale {
	s := &sale{story: plot, request: models.PaymentRequest{
		Amount: fmt.Sprint(t.least+h.dice.IntN(t.most-t.least), t.cents), Currency: t.currency,
		OrderID: fmt.Sprint("sample-", 1001+len(h.sales)), Description: goods[h.dice.IntN(len(goods))],
		Method: models.MethodRequest{Type: models.MethodCard, Token: plot.value},
	}}
	if t.phonePrefix != "" {
		phone := fmt.Sprintf("%s%03d%s", t.phonePrefix, 120+h.dice.IntN(6), cmp.Or(plot.value, fmt.Sprint(560+h.dice.IntN(8))))
		s.request.Method = models.MethodRequest{Type: models.MethodMobileMoney, Phone: phone}
	}
	s.id = models.PaymentID(h.shop.AccountID, s.request.OrderID)
	h.sales = append(h.sales, s)
	return s
}
