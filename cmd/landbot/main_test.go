package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"landbot/test/world"
)

// operate runs a command in this process, under the world's config, and returns all that it printed.
func operate(t *testing.T, w *world.World, code int, args ...string) string {
	t.Helper()
	var out strings.Builder
	if got := operateInto(t.Context(), w, &out, args...); got != code {
		t.Fatalf("landbot %s exited %d, want %d:\n%s", strings.Join(args, " "), got, code, &out)
	}
	return out.String()
}

func operateInto(ctx context.Context, w *world.World, out io.Writer, args ...string) int {
	root := newRoot()
	root.SetOut(out)
	root.SetErr(out)
	root.SetArgs(append([]string{args[0], "--config", w.ConfigPath()}, args[1:]...))
	if args[0] == "__complete" {
		root.SetArgs(append([]string{args[0], args[1], "--config", w.ConfigPath()}, args[2:]...))
	}
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(code)
	}
	fmt.Fprintln(out, err)
	return exitError
}
