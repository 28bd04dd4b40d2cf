package metrics

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"landbot/internal/bot"
	"landbot/internal/life"
	"landbot/internal/logging"
	"landbot/internal/store"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

var (
	queueDepth  = describe("landbot_queue_depth", "Open READY lines.", "repo", "state")
	paused      = describe("landbot_paused", "1 while a repository's landings are paused.", "repo")
	mainRed     = describe("landbot_main_red", "1 while the gate finds one of a repository's branches red.", "repo")
	passFailing = describe("landbot_pass_failing", "1 if the last pass over a repository failed.", "repo")
	passAge     = describe("landbot_last_good_pass_age_seconds", "Since the last pass that did not fail, or else since the start.", "repo")
	quota       = describe("landbot_forge_quota_remaining", "API calls that an installation had left at its last reply.", "forge", "account")
	databaseUp  = describe("landbot_database_up", "1 if this scrape could read the database.")
)

// collector reads the present state at each scrape.
type collector struct {
	store   *store.Store
	current func() *bot.Bot
	started time.Time
	tally   *tally
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{queueDepth, paused, mainRed, passFailing, passAge, quota, databaseUp} {
		out <- desc
	}
	for _, counted := range c.tally.collectors() {
		counted.Describe(out)
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	b := c.current()
	err := errors.Join(c.collectRepos(ctx, b, out), c.tally.catchUp(ctx, c.store.Reader))
	logging.Error(b.Log, "read the metrics", logging.Tag(logging.CodeStore, err))
	out <- flag(databaseUp, err == nil)
	for _, counted := range c.tally.collectors() {
		counted.Collect(out)
	}
	for name := range b.Config().Forges {
		if limited, ok := b.Forge(name).(interface{ Quota() map[string]int }); ok {
			for account, remaining := range limited.Quota() {
				out <- gauge(quota, float64(remaining), name, account)
			}
		}
	}
}

func (c *collector) collectRepos(ctx context.Context, b *bot.Bot, out chan<- prometheus.Metric) error {
	depths, depthsErr := c.store.Depths(ctx)
	pauses, pausesErr := store.Pauses.All(ctx, c.store.Reader)
	healths, healthsErr := store.Healths.All(ctx, c.store.Reader)
	queues, queuesErr := store.Queues.All(ctx, c.store.Reader)
	if err := errors.Join(depthsErr, pausesErr, healthsErr, queuesErr); err != nil {
		return err
	}
	queued, waiting := map[string]int64{}, map[string]int64{}
	for _, depth := range depths {
		if depth.State == life.Waiting {
			waiting[depth.Repo] += depth.Count
		} else {
			queued[depth.Repo] += depth.Count
		}
	}
	now := c.store.Now()
	for _, served := range b.Repos() {
		repo, health := served.Name, healths[served.Name]
		if health.LastGood.IsZero() {
			health.LastGood = c.started
		}
		out <- gauge(queueDepth, float64(queued[repo]), repo, string(life.Queued))
		out <- gauge(queueDepth, float64(waiting[repo]), repo, string(life.Waiting))
		out <- flag(paused, pauses[repo].Holds(now), repo)
		out <- flag(mainRed, slices.ContainsFunc(slices.Collect(maps.Values(queues[repo])), func(queue life.Queue) bool { return queue.MainRed }), repo)
		out <- flag(passFailing, health.Error != "", repo)
		out <- gauge(passAge, max(0, now.Sub(health.LastGood).Seconds()), repo)
	}
	return nil
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func flag(desc *prometheus.Desc, set bool, labels ...string) prometheus.Metric {
	if set {
		return gauge(desc, 1, labels...)
	}
	return gauge(desc, 0, labels...)
}
