package sandbox

import (
	"cmp"
	"strconv"
	"time"
)

// paystackList pages by number or by cursor, newest first.
func paystackList[T any](c *call, items []T, keep func(T, window) bool, render func(T) object) reply {
	query := c.URL.Query()
	span, kept := window{paystackDate(query.Get("from")), paystackDate(query.Get("to"))}, []T{}
	for i := len(items) - 1; i >= 0; i-- {
		if keep(items[i], span) {
			kept = append(kept, items[i])
		}
	}
	size, _ := strconv.Atoi(cmp.Or(query.Get("perPage"), query.Get("per_page")))
	number, _ := strconv.Atoi(cmp.Or(query.Get("next"), query.Get("page")))
	size, number = min(cmp.Or(max(size, 0), 50), 1000), max(number, 1)
	pages := (len(kept) + size - 1) / size
	meta := object{"total": len(kept), "perPage": size, "page": number, "pageCount": pages}
	if query.Get("use_cursor") == "true" {
		meta = object{"perPage": size, "next": nil}
		if number < pages {
			meta["next"] = strconv.Itoa(number + 1)
		}
	}
	return ok(object{"status": true, "message": "Retrieved", "data": page(kept, (number-1)*size, size, render), "meta": meta})
}

// paystackDate gives the zero time for anything but a timestamp or a date.
func paystackDate(text string) time.Time {
	instant, _ := time.Parse(time.RFC3339, text)
	day, _ := time.Parse(time.DateOnly, text)
	return cmp.Or(instant, day)
}

func (p *paystack) listTransactions(c *call) reply {
	status := c.URL.Query().Get("status")
	return paystackList(c, p.g.charges, func(ch *charge, span window) bool {
		return span.holds(ch.CreatedAt) && (status == "" || status == paystackStatus(ch))
	}, paystackTransaction)
}

// listRefunds filters by the numeric id. The merchant's reference, which POST
// /refund takes, gives an empty list here.
func (p *paystack) listRefunds(c *call) reply {
	refunds := p.g.refunds
	if id := c.URL.Query().Get("transaction"); id != "" {
		refunds = nil
		if ch := p.g.chargesByID[id]; ch != nil && ch.ID == id {
			refunds = ch.refunds
		}
	}
	return paystackList(c, refunds, func(r *refund, span window) bool { return span.holds(r.createdAt) }, paystackRefund)
}
