package main

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

const intents = "/v1/payment_intents"

// mobileMoney has its own order and a phone out of ten million, so that no cache can serve it.
func mobileMoney(n int) string {
	phone := strconv.Itoa(10_000_000 + n*7919%10_000_000)[1:]
	if phone[4] == '9' {
		phone = phone[:4] + "8" + phone[5:] // the sandbox reads endings in the 900s as instructions
	}
	return `{"amount":"150.00","currency":"ZMW","order_id":"order-` + strconv.Itoa(n) + `","method":{"type":"mobile_money","phone":"+26096` + phone + `"}}`
}

func card(n int) string {
	return `{"amount":"50.00","currency":"USD","order_id":"order-` + strconv.Itoa(n) + `","method":{"type":"card","token":"pm_card_visa"}}`
}

func key(n int) string { return "key-" + strconv.Itoa(n) }

// pay creates a payment and returns its id.
func pay(c *client, n int, body func(int) string) (string, error) {
	reply, err := c.do(http.MethodPost, intents, key(n), body(n))
	return field(reply, "id"), err
}

func create(c *client, n int) error {
	_, err := pay(c, n, mobileMoney)
	return err
}

// callBack plays the gateway's call about a payment, which the service confirms by a query.
func (l *lab) callBack(c *client, id string) error {
	reference := must(uuid.Parse(strings.TrimPrefix(id, "pay_"))).String()
	_, err := c.do(http.MethodPut, l.gateway.callback(reference), "", paidBody(reference))
	return err
}

func readSucceeded(c *client, path string) error {
	reply, err := c.do(http.MethodGet, path, "", "")
	if status := field(reply, "status"); err == nil && status != "succeeded" {
		return fmt.Errorf("a paid payment is %s", status)
	}
	return err
}

// whole is one payment from end to end: create, callback, confirm, read.
func (l *lab) whole(c *client, n int) error {
	id, err := pay(c, n, mobileMoney)
	if err == nil {
		err = l.callBack(c, id)
	}
	if err == nil {
		err = readSucceeded(c, intents+"/"+id)
	}
	return err
}

// made is a payment that a later load can read or repeat.
type made struct {
	n  int
	id string
}

func (l *lab) prepare(p *process, count int, body func(int) string) []made {
	done := make(chan made, count)
	p.load(l.clients, 0, count, func(c *client, n int) error {
		id, err := pay(c, n, body)
		done <- made{n, id}
		return err
	})
	close(done)
	var all []made
	for m := range done {
		all = append(all, m)
	}
	return all
}

func read(payments []made) operation {
	return func(c *client, n int) error {
		_, err := c.do(http.MethodGet, intents+"/"+payments[n%len(payments)].id, "", "")
		return err
	}
}

func replay(payments []made) operation {
	return func(c *client, n int) error {
		first := payments[n%len(payments)]
		id, err := pay(c, first.n, mobileMoney)
		if err == nil && id != first.id {
			return fmt.Errorf("the key of %s made %s", first.id, id)
		}
		return err
	}
}
