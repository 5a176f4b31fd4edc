package models

import (
	"time"
)

// The bounds on the wait between two checks.
const (
	minInterval = 2 * time.Second
	maxInterval = time.Hour
)

// timing is what a change did that bears on the next check.
type timing int

const (
	unchanged timing = iota
	checked          // asked the gateway
	sending          // counted a send
	answered         // recorded the answer to a send
	atOnce           // found a reason to ask now
)

// Prompt asks for a check now, whatever the status. It stays due until a query
// that began after this has been answered.
func (c *Change) Prompt(by Source) {
	c.Prompts++
	c.PromptedBy, c.PromptedAt, c.timing = by, c.now, atOnce
}

// Checked notes a round of queries that began when the payment had seen the given number of prompts.
func (c *Change) Checked(prompts int, gatewayAnswered bool) {
	if gatewayAnswered {
		c.PromptsMet = max(c.PromptsMet, prompts)
	}
	if c.Prompts > prompts {
		c.timing = atOnce
	}
	c.timing = max(c.timing, checked)
}

// NeedsQuery reports whether the gateway has more to tell about the payment itself.
func (p *Payment) NeedsQuery(now time.Time) bool {
	return p.Status.Open() || p.Prompted() || now.Before(p.WatchUntil)
}

// waitingSince is when the newest thing that we wait for began, or zero if there is none.
func (c *Change) waitingSince() time.Time {
	var since time.Time
	if c.NeedsQuery(c.now) {
		since = later(c.CreatedAt, c.PromptedAt)
	}
	for _, r := range c.Refunds {
		if r.NeedsQuery(c.now) {
			since = later(since, r.CreatedAt)
		}
	}
	return since
}

func (c *Change) schedule(firstCheck time.Duration) {
	since := c.waitingSince()
	switch {
	case since.IsZero():
		c.DueAt, c.Urgent = time.Time{}, false
		return
	case c.timing == atOnce:
		c.DueAt, c.Urgent = c.now, true
		return
	case c.timing == sending:
		c.DueAt = c.now.Add(SendWindow)
	case c.timing == answered && !c.Prompted():
		c.DueAt = c.now.Add(firstCheck)
	case c.timing != unchanged || c.DueAt.IsZero():
		c.DueAt = c.now.Add(c.backoff(c.now.Sub(since)))
	default:
		return
	}
	c.Urgent = c.Prompted()
	if c.Status.Open() && c.now.Before(c.ExpiresAt) && c.ExpiresAt.Before(c.DueAt) {
		c.DueAt = c.ExpiresAt
	}
}

// backoff is a fifth of the age, less up to a fifth of that so that payments
// made together drift apart. The id is as good as random, and keeps this pure.
func (c *Change) backoff(age time.Duration) time.Duration {
	interval := min(max(age/5, minInterval), maxInterval)
	jitter := time.Duration(c.ID[c.Revision%6])
	return interval - interval/5*jitter/255
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
