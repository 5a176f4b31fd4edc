package finance

import "github.com/payonce/payonce/models"

// ResolvedBy counts outcomes by what prompted them.
type ResolvedBy struct {
	Reply     int64 `json:"reply"`
	Webhook   int64 `json:"webhook"`
	Poll      int64 `json:"poll"`
	Statement int64 `json:"statement"`
	Person    int64 `json:"person"`
}

// Callbacks is the health of a gateway's callbacks. It counts only successes,
// since some gateways announce nothing else.
type Callbacks struct {
	Expected int64  `json:"expected" doc:"Successes that the gateway's first reply did not report."`
	Arrived  int64  `json:"arrived" doc:"Those that a callback told us of first."`
	Percent  *int64 `json:"percent" doc:"Rounded down; null when none was expected."`
}

// resolver is a change's source as a payment shows it: a merchant's cancel is settled by the gateway's reply.
func resolver(source string) models.Source {
	if models.Source(source) == models.SourceRequest {
		return models.SourceReply
	}
	return models.Source(source)
}

// Resolvers lists what can prompt an outcome.
var Resolvers = []models.Source{models.SourceReply, models.SourceWebhook, models.SourcePoll, models.SourceStatement, models.SourcePerson}

// Of is the number of outcomes that a source prompted.
func (r ResolvedBy) Of(source models.Source) int64 { return *r.count(source) }

func (r *ResolvedBy) count(source models.Source) *int64 {
	switch source {
	case models.SourceReply, models.SourceRequest:
		return &r.Reply
	case models.SourceWebhook:
		return &r.Webhook
	case models.SourcePoll:
		return &r.Poll
	case models.SourceStatement:
		return &r.Statement
	case models.SourcePerson:
		return &r.Person
	}
	return new(int64)
}

// Add takes in other counts.
func (c *Callbacks) Add(other Callbacks) {
	c.Arrived += other.Arrived
	if c.Expected += other.Expected; c.Expected > 0 {
		c.Percent = new(100 * c.Arrived / c.Expected)
	}
}

func (c *Callbacks) addSuccesses(source models.Source, count int64) {
	if source == models.SourceWebhook {
		c.Add(Callbacks{Expected: count, Arrived: count})
	} else if source != models.SourceReply {
		c.Add(Callbacks{Expected: count})
	}
}
