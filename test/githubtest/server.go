// Package githubtest is a stateful fake of GitHub on loopback, laid out like an Enterprise Server.
// It serves real git, and holds itself and its callers to GitHub's published contract where that
// is among the outside test data. Rulesets and classic protection apply to a push over HTTP.
package githubtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/test/forgetest"
)

// The App that every Server knows.
const (
	AppID   = 4242
	AppSlug = "landbot"
	Bot     = AppSlug + "[bot]"
)

// Admin is a user who may also change rulesets.
const Admin = "admin"

const (
	apiPrefix     = "/api/v3"
	webhookSecret = "the fake's webhook secret"
)

// Options tunes a Server.
type Options struct {
	SkipValidation bool          // for benchmarks
	TokenLife      time.Duration // default: an hour
	TokenLag       int           // how many uses of each new token are refused; default: none
	HourlyQuota    int           // of each installation; default: no limit, as on an Enterprise Server
}

// Server is safe for parallel tests.
type Server struct {
	URL string

	dir, gitProgram string
	options         Options
	key             *rsa.PrivateKey
	contract        *contract // nil: nothing is validated
	web             *httptest.Server
	api             *http.ServeMux
	courier         *http.Client
	stopped         context.Context
	stop            context.CancelFunc
	background      sync.WaitGroup

	mu            sync.Mutex // guards all below, and the state of every Repo
	lastID        int64
	installations []*installation
	tokens        map[string]token
	repos         map[string]*Repo // by name in lower case; an old name stays
	reposByID     map[int64]*Repo
	users         map[string]user // by login in lower case
	teams         map[string]team
	webhookURL    string
	lastDelivery  int // the status with which it was answered; -1: none
	manifests     map[string]manifest
	counts        Counts
	violations    []string
}

var _ forgetest.Host = (*Server)(nil)

var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// Start serves from dir, with the App installed on forgetest.Org.
func Start(dir string, options Options) (*Server, error) {
	options.TokenLife = cmp.Or(options.TokenLife, time.Hour)
	s := &Server{
		options: options, lastID: 1 << 32, lastDelivery: -1, // GitHub's ids outgrew 32 bits
		tokens: map[string]token{}, repos: map[string]*Repo{}, reposByID: map[int64]*Repo{},
		users: map[string]user{}, teams: map[string]team{}, manifests: map[string]manifest{},
		courier: &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{MaxConnsPerHost: 16, MaxIdleConnsPerHost: 16}},
	}
	for _, login := range append([]string{forgetest.Stranger, ghost}, castWriters...) {
		s.enrol(login)
	}
	var err error
	if s.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if s.gitProgram, err = exec.LookPath("git"); err != nil {
		return nil, err
	}
	if s.key, err = appKey(); err != nil {
		return nil, err
	}
	if !options.SkipValidation {
		if s.contract, err = loadContract(); err != nil {
			return nil, err
		}
	}
	s.stopped, s.stop = context.WithCancel(context.Background())
	s.api = s.routes()
	s.web = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.URL = "http://" + s.web.Listener.Addr().String()
	s.Install(forgetest.Org)
	s.web.Start()
	return s, nil
}

// New starts a Server for one test, which fails on any violation of the contract.
func New(tb testing.TB, options Options) *Server {
	tb.Helper()
	s, err := Start(tb.TempDir(), options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		s.Stop()
		s.reportViolations(tb)
	})
	return s
}

// Stop drops the webhooks that are still on their way.
func (s *Server) Stop() {
	s.stop()
	s.web.Close()
	s.background.Wait()
	s.courier.CloseIdleConnections()
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasPrefix(r.URL.Path, apiPrefix+"/"):
		s.serveAPI(w, r)
	case strings.Contains(r.URL.Path, ".git/"):
		s.serveGit(w, r)
	case strings.Contains(r.URL.Path, "/settings/apps/"):
		s.serveManifest(w, r)
	default:
		http.NotFound(w, r)
	}
}

// Config holds the App's credentials.
func (s *Server) Config() config.Forge {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(s.key)})
	return config.Forge{
		Name: "github", Kind: config.GitHub, URL: s.URL,
		AppID: AppID, PrivateKey: config.Secret(key), WebhookSecret: webhookSecret,
	}
}

// Token is a user's personal token, for git, for reading the API, and for opening pull requests and commenting.
func (s *Server) Token(user string) string { return userTokenPrefix + user }

const userTokenPrefix = "token-of-"

type team struct {
	id      int64
	members []string
}

// Team makes a team in forgetest.Org.
func (s *Server) Team(_ testing.TB, name string, members ...string) string {
	defer s.lock()()
	id := s.nextID()
	full := fmt.Sprintf("%s/%s-%d", forgetest.Org, strings.ToLower(name), id)
	s.teams[full] = team{id, members}
	return full
}

// Counts is what calls to the API have cost. Git is no part of it.
type Counts struct {
	Calls   int
	Writes  int
	Primary int // quota spent: every call but those answered 304
	Points  int // towards the secondary limit: 1 for a read, 5 for a write
}

// Since is what was spent after an earlier reading.
func (c Counts) Since(earlier Counts) Counts {
	return Counts{c.Calls - earlier.Calls, c.Writes - earlier.Writes, c.Primary - earlier.Primary, c.Points - earlier.Points}
}

func (c *Counts) add(method string, status int) {
	c.Calls++
	c.Points++
	if method != http.MethodGet {
		c.Writes++
		c.Points += 4
	}
	if status != http.StatusNotModified {
		c.Primary++
	}
}

// Counts covers every call, whatever it was about.
func (s *Server) Counts() Counts {
	defer s.lock()()
	return s.counts
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// after runs a job in the background, unless the server stops first.
func (s *Server) after(delay time.Duration, job func()) {
	s.background.Go(func() {
		select {
		case <-time.After(delay):
			job()
		case <-s.stopped.Done():
		}
	})
}

// now has the resolution of GitHub's timestamps.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
