package git

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Remote is a repository to fetch from and push to.
type Remote struct {
	URL            string // or a path; never holds a password
	User, Password string // for HTTP
}

// ParseRemote moves the credentials of an HTTP URL out of it, so that they reach no argv.
func ParseRemote(location string) Remote {
	parsed, err := url.Parse(location)
	if err != nil || parsed.User == nil || !strings.HasPrefix(parsed.Scheme, "http") {
		return Remote{URL: location}
	}
	user := parsed.User
	password, _ := user.Password()
	parsed.User = nil
	return Remote{URL: parsed.String(), User: user.Username(), Password: password}
}

// String is safe to log.
func (r Remote) String() string { return r.URL }

// transfer prepares a call that talks to the remote. Credentials travel in the environment,
// where neither other users nor the repository's config see them.
func (r Remote) transfer(args ...string) call {
	// A stalled connection must end, or it would hold its repository for good.
	c := call{args: args, config: []string{"http.lowSpeedLimit=1", "http.lowSpeedTime=60"}, limit: longDeadline}
	if r.User == "" {
		return c
	}
	// The machine's insteadOf and pushInsteadOf would send these credentials' work elsewhere. Git
	// rewrites a URL only once, so one that comes from an alias stays as it is.
	alias := "landbot:" + r.URL
	c.args = slices.Clone(args)
	if at := slices.Index(args, r.URL); at >= 0 {
		c.args[at] = alias
	}
	basic := base64.StdEncoding.EncodeToString([]byte(r.User + ":" + r.Password))
	c.env = configVariables(
		Setting{"http." + r.URL + ".extraHeader", "Authorization: Basic " + basic},
		Setting{"url." + r.URL + ".insteadOf", alias}, Setting{"url." + r.URL + ".pushInsteadOf", alias})
	return c
}

// configVariables adds settings to those that the environment gives git already.
func configVariables(settings ...Setting) []string {
	inherited, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	variables := []string{fmt.Sprintf("GIT_CONFIG_COUNT=%d", inherited+len(settings))}
	for i, setting := range settings {
		variables = append(variables,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", inherited+i, setting.Name), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", inherited+i, setting.Value))
	}
	return variables
}

// Fetch applies the refspecs and prunes what the remote no longer has. Each line of git's progress
// goes to progress, if that is not nil.
func (r *Repo) Fetch(ctx context.Context, from Remote, refspecs []string, progress func(string)) error {
	options := []string{"fetch", "--quiet"}
	if progress != nil {
		options = []string{"fetch", "--progress", "--keep"} // unpacked, a few large objects would show none
	}
	c := from.transfer(append(options, "--prune", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance",
		"--no-recurse-submodules", "--stdin", "--", from.URL)...)
	c.stdin, c.progress = strings.NewReader(strings.Join(refspecs, "\n")+"\n"), progress
	_, err := r.run(ctx, c)
	return err
}
