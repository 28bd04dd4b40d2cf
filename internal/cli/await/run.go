package await

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"landbot/internal/config"
	"landbot/internal/life"
	"landbot/internal/protocol/quote"
	"landbot/internal/server/admin"
)

// DefaultInterval is the time between polls, unless the worker names one.
const DefaultInterval = 2 * time.Second

const shortestInterval = 50 * time.Millisecond

// Options are the flags of `landbot wait`.
type Options struct {
	TokenFile string // empty: the token is in the environment
	Bot       string
	Timeout   time.Duration // zero: never
	Interval  time.Duration
}

// Check refuses times that make no sense.
func (o Options) Check() error {
	if o.Timeout < 0 || o.Interval < shortestInterval {
		return errors.New("--timeout must not be negative, and --interval must be 50ms or more")
	}
	return nil
}

// Run waits on the pull request at url as Waiter.Wait does, and writes a line to progress for each change.
func Run(ctx context.Context, url string, options Options, progress io.Writer) (life.Answer, error) {
	if err := options.Check(); err != nil {
		return life.Answer{}, err
	}
	pull, err := ParseURL(url)
	if err != nil {
		return life.Answer{}, err
	}
	token, err := options.Token(pull.Kind)
	if err != nil {
		return life.Answer{}, err
	}
	answer, err := options.Waiter(pull, token, progress).WaitFor(ctx, options.Timeout)
	if err != nil && token == "" {
		return answer, fmt.Errorf("%w; no token was found in %s", err, TokenVariables(pull.Kind))
	}
	return answer, err
}

// Waiter follows a pull request as the options say, and writes a line to progress for each change.
func (o Options) Waiter(pull Pull, token config.Secret, progress io.Writer) Waiter {
	tell := func(text string) { fmt.Fprintln(progress, quote.OneLine(text)) }
	return Waiter{Pull: pull, Token: token, Bot: o.Bot, Interval: o.Interval, Progress: tell}
}

// WaitFor is Wait for at most so long. Zero is no limit.
func (w Waiter) WaitFor(ctx context.Context, timeout time.Duration) (life.Answer, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	return w.Wait(ctx)
}

// TokenVariables says where a worker's token for a kind of forge is looked for.
func TokenVariables(kind config.ForgeKind) string {
	return "$" + strings.Join(kind.Product().TokenVariables, " or $")
}

// Unanswered reports whether there is no READY, or no reply to it. Only Standing can describe that.
func Unanswered(answer life.Answer) bool { return answer.State == "" || answer.State == life.New }

// Token is the worker's token for a kind of forge, or empty.
func (o Options) Token(kind config.ForgeKind) (config.Secret, error) {
	if o.TokenFile != "" {
		return admin.ReadToken(o.TokenFile)
	}
	for _, name := range kind.Product().TokenVariables {
		token := strings.TrimSpace(os.Getenv(name))
		if token != "" {
			return config.Secret(token), nil
		}
	}
	return "", nil // enough for a public repository
}
