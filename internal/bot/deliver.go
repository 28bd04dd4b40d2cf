package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"landbot/internal/forge"
	"landbot/internal/logging"
	"landbot/internal/store/replica"
)

// ErrUnknownForge means that a webhook came for a forge that the config does not name.
var ErrUnknownForge = errors.New("no such forge")

// ErrMalformed means that a correctly signed webhook could not be read.
var ErrMalformed = errors.New("malformed webhook")

// Deliver checks a webhook and stores it. All work on it comes later, in the repository's pass.
func (b *Bot) Deliver(ctx context.Context, forgeName string, header http.Header, body []byte) error {
	site := b.forges[forgeName]
	if site == nil {
		return ErrUnknownForge
	}
	event, err := site.forge.ParseWebhook(header, body)
	switch {
	case errors.Is(err, forge.ErrSignature):
		return err
	case err != nil:
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	case event.Kind == forge.EventRepositories:
		site.lookAgain()
		return nil
	case event.Kind == forge.EventIgnored, event.Kind == forge.EventPush && strings.HasPrefix(event.Ref, "refs/heads/landbot/"):
		return nil
	}
	b.mu.Lock()
	name := cmp.Or(b.names[strings.ToLower(event.Repo)], strings.ToLower(event.Repo))
	b.mu.Unlock()
	if len(b.policies(site, name)) == 0 {
		return nil
	}
	if err := b.Store.Deliver(ctx, name, event); err != nil {
		return logging.Tag(logging.CodeStore, err)
	}
	if b.repo(name) == nil {
		site.lookAgain()
	}
	b.landing.Wake(name)
	b.tell(name, replica.Delivered)
	return nil
}
