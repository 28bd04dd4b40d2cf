package mcp

import (
	"context"
	"io"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// heartbeat is how often the last step is told again. Clients give up on a call that stays silent.
const heartbeat = 10 * time.Second

// tool returns its result twice: typed, and as the text that the command prints.
type tool[In, Out any] func(ctx context.Context, in In, progress io.Writer) (Out, string, error)

// withProgress sends each line that a tool writes to a caller who has asked for progress.
func withProgress[In, Out any](run tool[In, Out]) sdk.ToolHandlerFor[In, Out] {
	return func(ctx context.Context, call *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		progress := io.Discard
		if call.Params.GetProgressToken() != nil {
			steps := &steps{last: "Starting.", send: func(count int, text string) {
				// A caller that has gone away cancels ctx.
				_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
					ProgressToken: call.Params.GetProgressToken(), Progress: float64(count), Message: text,
				})
			}}
			defer steps.repeatEvery(heartbeat)()
			progress = steps
		}
		out, text, err := run(ctx, in, progress)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, out, err
	}
}

// steps numbers the lines of progress, as the protocol asks.
type steps struct {
	send func(count int, text string)

	mu    sync.Mutex
	count int
	last  string
}

// Write takes a line. An empty one repeats the last.
func (s *steps) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(line) > 0 {
		s.last = strings.TrimSpace(string(line))
	}
	s.count++
	s.send(s.count, s.last)
	return len(line), nil
}

// repeatEvery goes on until stop is called, after which nothing is sent.
func (s *steps) repeatEvery(interval time.Duration) (stop func()) {
	ticker, stopped := time.NewTicker(interval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				_, _ = s.Write(nil) // cannot fail
			case <-stopped:
				return
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}
