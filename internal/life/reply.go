package life

import "time"

// Reply is how far the forge has been told about a request.
type Reply struct {
	ID     int64  `json:"id,omitempty"`
	Maybe  bool   `json:"maybe,omitempty"`  // one may exist whose id is not known: look before writing
	Body   string `json:"body,omitempty"`   // a digest of the comment as last written
	Status string `json:"status,omitempty"` // a digest of the status as last set
	// Shown is the state in a reply that was found on the forge. While it holds, the reply stays.
	Shown    State     `json:"shown,omitempty"`
	Writes   int       `json:"writes,omitempty"` // counts the attempts, so that only one writer makes each
	Marked   bool      `json:"marked,omitempty"` // nothing is left to do about showing it as merged
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	// Lingers is until when a write that got no answer may still take effect. Nothing is written before.
	Lingers time.Time `json:"lingers,omitzero"`
}
