package replica

import (
	"context"
	"fmt"
)

// Cause is a set of reasons to act. Replicas of different releases exchange the values.
type Cause uint8

// The causes.
const (
	Delivered Cause = 1 << iota // another replica stored a webhook
	Changed                     // an admin changed the repository's state through another replica
	Relisted                    // the forge of this name has other repositories than before
	Started                     // this replica got the repository as soon as it wanted it
	TakenOver                   // it got the repository later: from another, or back after a break
)

// News holds the causes by name. However many arrive, a name has one entry.
type News map[string]Cause

// Tell passes a cause on to the other replicas, unless it concerns only this one. It never waits.
func (p *Peers) Tell(name string, cause Cause) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if held := p.tenures[name]; held == nil || held.Err() != nil {
		p.outgoing[name] |= cause
		signal(p.poked)
	}
}

// Arrived signals that there may be news.
func (p *Peers) Arrived() <-chan struct{} { return p.arrived }

// TakeNews returns what has come since the last call.
func (p *Peers) TakeNews() News {
	p.mu.Lock()
	defer p.mu.Unlock()
	news := p.incoming
	p.incoming = News{}
	return news
}

func (p *Peers) send(ctx context.Context, s *session) error {
	p.mu.Lock()
	news := p.outgoing
	p.outgoing = News{}
	p.mu.Unlock()
	var payloads []string
	for name, cause := range news {
		payloads = append(payloads, fmt.Sprintf("%d %.1000q", cause, name))
	}
	err := s.notify(ctx, payloads)
	if err != nil {
		for name, cause := range news {
			p.Tell(name, cause)
		}
	}
	return err
}

func (p *Peers) receive(payload string) {
	var (
		cause Cause
		name  string
	)
	if _, err := fmt.Sscanf(payload, "%d %q", &cause, &name); err != nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if cause == Relisted || p.tenures[name] != nil {
		p.incoming[name] |= cause
		signal(p.arrived)
	}
}
