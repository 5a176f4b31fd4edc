package sample

import (
	"bytes"
	"context"
	"encoding/csv"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/handlers/console"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

// entry is one row of a statement.
type entry struct {
	at                  time.Time
	kind                models.LineKind
	id, reference, note string
	amount, fee         decimal.Decimal
	uneventful          bool // a collection to which nothing else happened
}

// statements imports Airtel's, which agrees, and returns MTN's, which does not.
func (h *history) statements(ctx context.Context, from, to string) (*console.Sample, error) {
	_, err := h.ImportStatement(ctx, bytes.NewReader(h.plainFile(h.ledger(sandbox.Airtel))), finance.ImportRequest{
		Gateway: sandbox.Names[sandbox.Airtel], By: "Sample accountant", Options: statement.Options{From: from, To: to},
	})
	file := h.plainFile(withDifferences(h.ledger(sandbox.MTN)))
	return &console.Sample{Gateway: sandbox.Names[sandbox.MTN], From: from, To: to, Statement: file}, err
}

// ledger is the sandbox's own account of the money that moved at a gateway.
func (h *history) ledger(driver string) (entries []entry) {
	for _, s := range h.sales {
		for _, charge := range h.sandbox.Charges(s.id.String()) {
			if charge.Gateway != driver || charge.Status != sandbox.Succeeded {
				continue
			}
			paid := entry{
				at: charge.CreatedAt.Add(time.Minute), kind: models.LineCollection, id: charge.Receipt, reference: s.id.String(),
				note: s.request.OrderID, amount: charge.Amount, fee: charge.Amount.Mul(decimal.New(2, -2)), uneventful: len(s.later) == 0,
			}
			entries = append(entries, paid)
			for _, r := range charge.Refunds {
				entries = append(entries, entry{
					at: paid.at.Add(30 * time.Minute), kind: models.LineRefund, id: r.ID, note: paid.note, amount: r.Amount,
					reference: models.RefundID(h.shop.AccountID, s.request.OrderID).String(),
				})
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.at.Compare(b.at) })
	return entries
}

// withDifferences changes one amount, loses one payment and adds a stranger's.
func withDifferences(entries []entry) []entry {
	var collections []int
	for i, e := range entries {
		if e.uneventful {
			collections = append(collections, i)
		}
	}
	changed, lost, before := collections[len(collections)/4], collections[len(collections)*2/3], collections[len(collections)*3/4]
	entries[changed].amount = entries[changed].amount.Sub(decimal.NewFromInt(10))
	stranger := entry{
		at: entries[before].at, kind: models.LineCollection, id: "7310044512", note: "Paid at the counter",
		amount: decimal.NewFromInt(2400), fee: decimal.NewFromInt(48),
	}
	return slices.Delete(slices.Insert(entries, before, stranger), lost, lost+1)
}

// plainFile writes ZMW entries in the plain layout.
func (h *history) plainFile(entries []entry) []byte {
	rows := [][]string{{"date", "type", "id", "reference", "amount", "fee", "currency", "status", "description"}}
	for _, e := range entries {
		rows = append(rows, []string{
			e.at.In(h.Zone).Format(time.RFC3339), string(e.kind), e.id, e.reference,
			e.amount.StringFixed(2), e.fee.StringFixed(2), "ZMW", "success", e.note,
		})
	}
	var file bytes.Buffer
	_ = csv.NewWriter(&file).WriteAll(rows) // a buffer takes every write
	return file.Bytes()
}
