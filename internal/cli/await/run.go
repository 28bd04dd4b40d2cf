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

const shortestInterval = 50 * time.Millisecond

// tokenVariables hold a worker's token, the first that is set. One forge's never goes to the other kind.
var tokenVariables = map[config.ForgeKind][]string{
	config.Gitea:  {"LANDBOT_TOKEN", "GITEA_TOKEN"},
	config.GitHub: {"LANDBOT_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"},
}

// Options are the flags of `landbot wait`.
type Options struct {
	TokenFile string // empty: the token is in the environment
	Bot       string
	Timeout   time.Duration // zero: never
	Interval  time.Duration
}

// Run waits on the pull request at url as Waiter.Wait does, and writes a line to progress for each change.
func Run(ctx context.Context, url string, options Options, progress io.Writer) (life.Answer, error) {
	if options.Timeout < 0 || options.Interval < shortestInterval {
		return life.Answer{}, errors.New("--timeout must not be negative, and --interval must be 50ms or more")
	}
	pull, err := ParseURL(url)
	if err != nil {
		return life.Answer{}, err
	}
	token, err := options.token(pull.Kind)
	if err != nil {
		return life.Answer{}, err
	}
	if options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.Timeout)
		defer cancel()
	}
	tell := func(text string) { fmt.Fprintln(progress, quote.OneLine(text)) }
	answer, err := Waiter{Pull: pull, Token: token, Bot: options.Bot, Interval: options.Interval, Progress: tell}.Wait(ctx)
	if err != nil && token == "" {
		return answer, fmt.Errorf("%w; no token was found in $%s", err, strings.Join(tokenVariables[pull.Kind], " or $"))
	}
	return answer, err
}

// Unanswered reports whether there is no READY, or no reply to it. Only Standing can describe that.
func Unanswered(answer life.Answer) bool { return answer.State == "" || answer.State == life.New }

func (o Options) token(kind config.ForgeKind) (config.Secret, error) {
	if o.TokenFile != "" {
		return admin.ReadToken(o.TokenFile)
	}
	for _, name := range tokenVariables[kind] {
		token := strings.TrimSpace(os.Getenv(name))
		if token != "" {
			return config.Secret(token), nil
		}
	}
	return "", nil // enough for a public repository
}
