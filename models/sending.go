package models

import "time"

// SendWindow is how long a send may take. None starts or continues after it.
const SendWindow = 15 * time.Second

// Sending counts the requests that ask a gateway to move one sum of money.
// Each is committed before it is made, so a crash can only overcount.
type Sending struct {
	Sends        int       `json:"sends,omitempty"`
	Answered     int       `json:"answered,omitempty"` // the last send that has returned, well or not
	Unsent       int       `json:"unsent,omitempty"`   // sends that provably did nothing
	Deadline     time.Time `json:"deadline,omitzero"`  // of the last send
	Acknowledged bool      `json:"acknowledged,omitempty"`
}

func (s *Sending) begin(now time.Time) {
	s.Sends++
	s.Deadline = now.Add(SendWindow)
}

// note counts the answer to a send once, however often it is recorded.
func (s *Sending) note(o Observation) {
	if o.Send > s.Answered {
		s.Answered = o.Send
		if o.Outcome == OutcomeUnsent {
			s.Unsent++
		}
	}
}

// InFlight reports whether the last send may still be under way.
func (s Sending) InFlight(now time.Time) bool { return s.Answered < s.Sends && now.Before(s.Deadline) }

// NeverArrived reports whether every send provably did nothing.
func (s Sending) NeverArrived() bool { return s.Sends == s.Unsent && !s.Acknowledged }

// refusalCounts reports whether a refused send was the only one: the refusal
// of a repeat says nothing about the send before it.
func (s Sending) refusalCounts() bool { return s.Sends-s.Unsent == 1 && !s.Acknowledged }

func (s Sending) mayRepeat(deduplicated bool, now time.Time) bool {
	return !s.Acknowledged && !s.InFlight(now) && (deduplicated || s.NeverArrived())
}
