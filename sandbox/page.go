package sandbox

import (
	"html/template"
	"net/http"
)

var pageTemplate = template.Must(template.New("page").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sandbox payment</title>
<style>
body { font: 1.1rem system-ui, sans-serif; max-width: 22rem; margin: 3rem auto; padding: 0 1rem }
button { font: inherit; padding: .7rem 1.5rem; margin-right: .5rem }
</style>
<h1>{{.Currency}} {{.Amount.StringFixed 2}}</h1>
<p>This simulated {{.Gateway}} page moves no money.</p>
<p role="status">{{if .TimedOut}}This link has timed out.{{else}}Status: {{.Status}}{{end}}</p>
{{if .Open}}<form method="post">
<button id="pay" name="action" value="pay">Pay</button>
<button id="decline" name="action" value="decline">Decline</button>
</form>{{end}}
</html>
`))

type pageView struct {
	Charge
	TimedOut, Open bool
	returnURL      string
}

func (s simulator) pageAddress(c *call, id string) string {
	return c.address("/" + s.g.driver + "/page/" + id)
}

// servePage gives the payer a hosted checkout or a 3-D Secure challenge.
func (s simulator) servePage(timedOut func(*charge) bool) {
	s.mux.HandleFunc("/"+s.g.driver+"/page/{id}", func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		decision := map[string]string{"pay": Succeeded, "decline": Failed}[r.PostFormValue("action")]
		var view *pageView
		s.locked(func() {
			ch := s.g.chargesByID[r.PathValue("id")]
			if ch == nil {
				return
			}
			late := ch.Status != Succeeded && timedOut(ch)
			if decision != "" && !late {
				_ = s.decide(ch, decision) // the page shows the status of a charge that has ended
			}
			view = &pageView{ch.Charge, late, !late && (ch.Status == Pending || ch.Status == Failed), ch.returnURL}
		})
		switch {
		case view == nil:
			http.NotFound(w, r)
		case decision != "" && !view.TimedOut && view.returnURL != "":
			http.Redirect(w, r, view.returnURL, http.StatusSeeOther)
		default:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_ = pageTemplate.Execute(w, view) // fails only if the browser has left
		}
	})
}
