package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/payonce/payonce/client"
)

// The first reply is lost here. The client sends the same key again and finds the payment it had made.
func Example() {
	server := newScript(cut, answer(201, pending, "Idempotent-Replayed", "true"), answer(200, succeeded))
	defer server.Close()
	ctx := context.Background()

	payonce, err := client.New(server.URL, "sk_example")
	if err != nil {
		panic(err)
	}
	// The key comes from your own database, where it was saved with the order.
	payment, err := payonce.CreatePayment(ctx, "order-1042-try-1", client.PaymentParams{
		OrderID: "order-1042", Amount: "150.00", Currency: "ZMW", Method: client.MobileMoney("096 123 4567"),
	})
	if err == nil {
		payment, err = payonce.WaitForPayment(ctx, payment.ID)
	}
	switch {
	case errors.Is(err, client.ErrOutcomeUnknown):
		fmt.Println("ask again later, with the same key")
	case err != nil:
		fmt.Println(err)
	default:
		fmt.Println(payment.Status, payment.Currency, payment.Amount)
	}
	// Output: succeeded ZMW 150.00
}

func ExampleClient_CreateRefund() {
	server := newScript(
		answer(201, `{"id":"re_1","status":"pending","amount":"10.00"}`),
		answer(200, `{"id":"re_1","status":"succeeded","amount":"10.00"}`))
	defer server.Close()
	ctx := context.Background()
	payonce, _ := client.New(server.URL, "sk_example")

	refund, err := payonce.CreateRefund(ctx, "return-77", "pay_1", client.RefundParams{Amount: "10.00"})
	if err == nil {
		refund, err = payonce.WaitForRefund(ctx, refund.ID)
	}
	if err != nil {
		panic(err)
	}
	fmt.Println(refund.Status, refund.Amount)
	// Output: succeeded 10.00
}

func ExampleClient_Payments() {
	server := newScript(
		answer(200, `{"data":[{"id":"pay_2","status":"succeeded"}],"next_cursor":"c1"}`),
		answer(200, `{"data":[{"id":"pay_1","status":"failed"}],"next_cursor":null}`))
	defer server.Close()
	payonce, _ := client.New(server.URL, "sk_example")

	for payment, err := range payonce.Payments(context.Background(), client.PaymentFilter{OrderID: "order-1042"}) {
		if err != nil {
			panic(err)
		}
		fmt.Println(payment.ID, payment.Status)
	}
	// Output:
	// pay_2 succeeded
	// pay_1 failed
}

func ExampleClient_FollowEvents() {
	server := newScript(answer(200, `{"data":[`+paidEvent+`],"next_cursor":"c8"}`))
	defer server.Close()
	payonce, _ := client.New(server.URL, "sk_example")

	for event, err := range payonce.FollowEvents(context.Background(), "c7") {
		if err != nil {
			panic(err)
		}
		if event.Type == "payment_intent.succeeded" {
			fmt.Println("fulfil", event.Payment.ID, "and save cursor", event.Cursor)
			break
		}
	}
	// Output: fulfil pay_1 and save cursor c8
}

func ExampleWebhookVerifier() {
	verifier, err := client.NewWebhookVerifier(newSecret)
	if err != nil {
		panic(err)
	}
	handler := func(w http.ResponseWriter, r *http.Request) {
		event, err := verifier.VerifyRequest(r)
		if err != nil {
			http.Error(w, "not from payonce", http.StatusBadRequest)
			return
		}
		fmt.Println(event.Type, event.Payment.ID)
	}

	handler(httptest.NewRecorder(), delivery(newSecret, time.Now(), []byte(paidEvent)))
	// Output: payment_intent.succeeded pay_1
}
