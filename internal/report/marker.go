package report

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"

	"landbot/internal/life"
)

// Marker is what landbot hides in each comment and issue that it writes, so that it finds them
// again after a restart, or with its database gone.
type Marker struct {
	Key      string       `json:"-"`
	Accepted bool         `json:"accepted,omitempty"` // of a notice: the line that it answers took effect
	Answer   *life.Answer `json:"answer,omitempty"`   // of a reply
}

var markerLine = regexp.MustCompile(`(?m)^<!-- landbot:([A-Za-z0-9-]+):([A-Za-z0-9+/]*) -->\r?$`)

// String is the marker as an HTML comment, which must stand on a line of its own.
func (m Marker) String() string {
	payload, _ := json.Marshal(m) // plain data cannot fail to encode
	return fmt.Sprintf("<!-- landbot:%s:%s -->", m.Key, base64.RawStdEncoding.EncodeToString(payload))
}

// ReadMarker finds the marker in a text that landbot wrote. Only the last one counts: users'
// text, which comes before it, may imitate one.
func ReadMarker(body string) (Marker, bool) {
	matches := markerLine.FindAllStringSubmatch(body, -1)
	if len(matches) == 0 {
		return Marker{}, false
	}
	last := matches[len(matches)-1]
	marker := Marker{Key: last[1]}
	payload, err := base64.RawStdEncoding.DecodeString(last[2])
	return marker, err == nil && json.Unmarshal(payload, &marker) == nil
}
