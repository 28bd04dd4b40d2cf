package desk

import (
	"context"
	"time"

	"landbot/internal/protocol"
	"landbot/internal/store"
)

// Card is an issue that waits for an owner's word.
type Card struct {
	Epic       protocol.EpicID // in lower case
	Number     int
	Title, URL string
	Filed      time.Time
}

// OpenCards lists, by repository, the cards whose cause shows in no epic's or request's state: a
// worker's question, or its silence.
func OpenCards(ctx context.Context, db store.Reader) (map[string][]Card, error) {
	all, err := states.All(ctx, db)
	open := map[string][]Card{}
	for repo, state := range all {
		for _, c := range state.Cards {
			if (c.Kind == kindQuestion || c.Kind == kindSilent) && !c.Closed && c.Ending == "" {
				open[repo] = append(open[repo], Card{protocol.EpicID(c.Origin), c.Number, c.Title, c.URL, c.Filed})
			}
		}
	}
	return open, err
}
