package logging

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestErrorHasItsFirstCodeAndNoSecret(t *testing.T) {
	var out strings.Builder
	redactor, issued := &Redactor{}, "ghs"+"_4242_"+strings.Repeat("x.y", 20)
	redactor.Hide([]string{"hunter2-token"})
	log := New(&out, redactor)
	Error(log, "pass failed", Tag(CodeLand, fmt.Errorf("push: %w", Tag(CodeForge, errors.New("hunter2-token and "+issued+" were refused")))))
	Error(log, "pass failed", context.Canceled)
	if want := `"code":"forge","error":"push: [redacted] and [redacted] were refused"}` + "\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("the log is %s", &out)
	}
}
