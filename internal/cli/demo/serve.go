package demo

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/server/admin"
	"landbot/internal/server/service"
)

// fleetConfig names Gitea only to be valid: the toy forge takes its place. The gate dawdles, so
// that there is a queue to look at.
const fleetConfig = `listen: 127.0.0.1:0
admin_listen: %s
poll: 5s
forges:
  toy: {kind: gitea, url: %q, token: %q, webhook_secret: %[3]q}
repos:
  - name: ` + repoName + `
    forge: toy
    workers: [%s]
    coordinators: [` + coordinator + `]
    owners: [` + owner + `]
    rules: [{epic: "wc-*", paths: [src/, tests/, ci/]}]
    fence: [ci/]
    gate:
      command: sleep 4 && sh check.sh
      reports: [report.xml]
      slots: 6%s
    tests: true
    guards: true
`

// serve runs the real service against the toy forge and its fleet, until ctx ends.
func (s *stage) serve(ctx context.Context, port int) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	toy := &toyForge{url: "http://" + listener.Addr().String(), origin: s.path(originName), secret: rand.Text(), statuses: map[object.ID]string{}}
	pages := &http.Server{Handler: toy.pages(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = pages.Serve(listener) }() // ends with Close
	defer func() { _ = pages.Close() }()

	log, err := os.Create(s.path("landbot.log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cfg, err := s.configure(toy, fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return err
	}
	running, stop := context.WithCancelCause(ctx)
	connect := func(config.Forge, http.RoundTripper) (forge.Forge, error) { return toy, nil }
	bot, err := service.Start(running, cfg, service.Options{Log: log, Connect: connect})
	if err != nil {
		stop(err)
		return err
	}
	toy.webhookURL = bot.PublicURL() + "/webhooks/toy"
	// Written again with the port that was free, so that the other commands find the service.
	if _, err := s.configure(toy, strings.TrimPrefix(bot.AdminURL(), "http://")); err != nil {
		stop(err)
	}
	s.say("\n== The dashboard ==")
	s.say(fmt.Sprintf("landbot now serves that repository, and %d toy workers send it epics: good, bad, cheating, fenced and blocked.", len(habits)))
	s.say(fmt.Sprintf("\n    Open %s/\n    or run: landbot status --config %s\n\nTo pause or cancel from the page, give it the token in %s.\nPress Ctrl-C to stop and clean up.",
		bot.AdminURL(), cfg.Path, admin.TokenPath(cfg.DataDir)))

	var working sync.WaitGroup
	working.Go(func() {
		if err := s.runFleet(running, toy); err != nil {
			stop(err)
		} else {
			s.say("The workers have run out of epics. The dashboard stays up.")
		}
	})
	bot.Run(running)
	working.Wait()
	stop(nil)
	if ctx.Err() != nil {
		s.say("\nStopped. Removing the demo's folder.")
		return nil
	}
	return fmt.Errorf("the demo's fleet stopped: %w", context.Cause(running))
}

func (s *stage) configure(toy *toyForge, adminListen string) (*config.Config, error) {
	var workers []string
	for i := range habits {
		workers = append(workers, agentName(i))
	}
	settings := fmt.Sprintf(fleetConfig, adminListen, toy.url, toy.secret, strings.Join(workers, ", "), s.sandbox)
	if err := os.WriteFile(s.path(configName), []byte(settings), 0o600); err != nil {
		return nil, err
	}
	return config.Load(s.path(configName))
}
