package cli

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/payonce/payonce/sandbox"
)

type sandboxCommand struct {
	Listen     string `default:"127.0.0.1:8090" placeholder:"ADDR" help:"Where to listen."`
	PayonceURL string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"The public_url of the payonce to call back."`
}

func (c sandboxCommand) Run(sh *shell) error {
	listener, err := listen(sh.ctx, c.Listen)
	if err != nil {
		return err
	}
	gateways := sandbox.New(sandbox.Options{})
	CallBack(gateways, strings.TrimRight(c.PayonceURL, "/"))
	defer serveHTTP(listener, gateways, slog.New(slog.NewJSONHandler(sh.err, nil)))()
	defer gateways.Close()
	url := "http://" + listener.Addr().String()
	fmt.Fprintf(sh.out, "# The sandbox is at %s. Put this in payonce.yaml:\n%s", url, sandbox.Config(url))
	<-sh.ctx.Done()
	return nil
}

// CallBack registers a payonce's webhook URLs with a sandbox's gateways.
func CallBack(gateways *sandbox.Sandbox, publicURL string) {
	for driver, name := range sandbox.Names {
		gateways.SetWebhookURL(driver, publicURL+"/webhooks/"+name)
	}
}
