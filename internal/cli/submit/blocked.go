package submit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

// Blockage is a BLOCKED line that was said.
type Blockage struct {
	Line string `json:"line"`
	URL  string `json:"url"` // of the pull request
}

// Block says on the branch's open pull request that the epic cannot go on. It runs, commits and
// pushes nothing, so the options need no Command.
func Block(ctx context.Context, options Options, reason string) (Blockage, error) {
	reason = quote.OneLine(reason)
	if reason == "" {
		return Blockage{}, errors.New("give the reason, as a question that an owner can answer")
	}
	s, err := begin(ctx, options)
	if err != nil {
		return Blockage{}, err
	}
	defer s.close()
	h, _, err := s.connect(ctx)
	if err != nil {
		return Blockage{}, err
	}
	now, err := h.stand(ctx)
	if err != nil {
		return Blockage{}, err
	}
	line := strings.Join([]string{"EPIC", s.Epic, string(protocol.Blocked), reason}, " ")
	if !now.pull.Open {
		return Blockage{}, stop{fmt.Sprintf("The branch %s has no open pull request on which to say that.", s.branch),
			fmt.Sprintf("Push it and open one, or write this on the epic's issue: %s", line)}
	}
	_, err = h.api.Comment(ctx, now.pull.Number, line)
	return Blockage{Line: line, URL: now.pull.URL}, h.explain(err, "comment on the pull request")
}
