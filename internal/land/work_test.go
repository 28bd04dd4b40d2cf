package land

import (
	"strings"
	"testing"

	"landbot/internal/git/mirror"
)

// A mirror that was never fetched has no repository, so both goroutines follow a nil pointer.
func TestPanicWhileReadingWorkIsThatRequestsError(t *testing.T) {
	l := &Lander{Mirror: &mirror.Mirror{}}
	if _, err := l.work(t.Context(), nil, "main", Request{SHA: "work"}, merged{}, nil); err == nil || !strings.HasPrefix(err.Error(), "panic") {
		t.Errorf("got %v", err)
	}
}
