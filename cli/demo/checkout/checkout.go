// Package checkout is the demo's shop: a page that pays through client/js, and
// the merchant's backend behind it. It also lets the page play the payer's
// handset and count the sandbox's charges.
package checkout

import (
	"crypto/rand"
	"embed"
	"encoding/json"
	"net/http"
	"regexp"

	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/client/js"
	"github.com/payonce/payonce/sandbox"
)

// Path is where the shop must be mounted, on the API's own address.
const Path = "/checkout"

const root = Path + "/"

// The shop sells one basket. Its price comes from here, never from the page.
const (
	price    = "150.00"
	currency = "ZMW"
)

//go:embed assets
var assets embed.FS

// The shop signs nobody in, so it answers only for the unguessable orders that its page makes.
var orderShape = regexp.MustCompile(`^shop-[0-9a-f]{16}$`)

type shop struct {
	payonce  *client.Client
	gateways *sandbox.Sandbox
	run      string
}

// New returns the shop. Like any merchant, it reaches payonce over HTTP with a secret key.
func New(serverURL, secretKey string, gateways *sandbox.Sandbox) (http.Handler, error) {
	payonce, err := client.New(serverURL, secretKey)
	if err != nil {
		return nil, err
	}
	return shop{payonce, gateways, rand.Text()}.handler(), nil
}

func (s shop) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+root+"{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, assets, "assets/index.html")
	})
	mux.Handle("GET "+root+"assets/{file}", http.StripPrefix(root, http.FileServerFS(assets)))
	mux.Handle("GET "+root+"assets/js/src/{file}", http.StripPrefix(root+"assets/js/", http.FileServerFS(js.Files)))
	mux.Handle("POST "+root+"orders/{order}/checkout", orderCall(s.checkout))
	mux.Handle("GET "+root+"orders/{order}/charges", orderCall(s.charges))
	mux.Handle("POST "+root+"orders/{order}/approve", orderCall(s.answer(s.gateways.Approve)))
	mux.Handle("POST "+root+"orders/{order}/decline", orderCall(s.answer(s.gateways.Decline)))

	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	}))
}

type orderCall func(r *http.Request, order string) (any, error)

func (call orderCall) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	order := r.PathValue("order")
	if !orderShape.MatchString(order) {
		http.Error(w, "The shop has no such order.", http.StatusNotFound)
		return
	}
	reply, err := call(r, order)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // fails only if the browser has left
}

func (s shop) checkout(r *http.Request, order string) (any, error) {
	return s.payonce.CreateCheckout(r.Context(), client.CheckoutParams{OrderID: order, Amount: price, Currency: currency})
}
