package await

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
)

const (
	pageSize      = 50 // the most that Gitea gives
	maxPages      = 200
	maxReplyBytes = 32 << 20
)

// Pull is the address of a pull request.
type Pull struct {
	Kind   config.ForgeKind
	api    string // of its repository
	number int
}

// ParseURL tells the forge by the URL: Gitea's have /pulls/, and GitHub's /pull/.
func ParseURL(text string) (Pull, error) {
	text = strings.Trim(text, "<>. \t\r\n")
	repoURL, number, isPull := protocol.PullNumber(text)
	location, err := url.Parse(repoURL)
	if !isPull || err != nil || strings.Count(location.Path, "/") < 2 {
		return Pull{}, errors.New("give a pull request's URL, like https://git.example.com/OWNER/NAME/pulls/7 or https://github.com/OWNER/NAME/pull/7")
	}
	segments := strings.Split(location.Path, "/")
	root, repo := strings.Join(segments[:len(segments)-2], "/"), strings.Join(segments[len(segments)-2:], "/")
	pull := Pull{Kind: config.GitHub, number: number}
	switch host := strings.TrimPrefix(strings.ToLower(location.Host), "www."); {
	case host == "github.com" || strings.HasSuffix(host, ".ghe.com"):
		location.Scheme, location.Host, root = "https", "api."+host, ""
	case strings.Contains(strings.ToLower(text), strings.ToLower(location.EscapedPath())+"/pulls/"):
		pull.Kind, root = config.Gitea, root+"/api/v1"
	default:
		root += "/api/v3"
	}
	location.Path = root + "/repos/" + repo
	pull.api = location.String()
	return pull, nil
}

// denied is a reply that says the token or the URL is wrong.
type denied struct{ status int }

func (d denied) Error() string {
	if d.status == http.StatusUnauthorized {
		return "the forge does not accept the token (401)"
	}
	return fmt.Sprintf("the pull request does not exist, or the token may not read it (%d)", d.status)
}

var errElsewhere = errors.New("the forge redirects to another server, which must not see the token; give the URL that the browser ends up at")

// reader reads with a worker's token. What it needs has one shape on both forges.
type reader struct {
	Pull
	token  config.Secret
	client *http.Client
	pages  map[string]cachedPage // GitHub charges no quota for an answer of 304
	bot    string                // the login that was seen to both reply and set the landbot status
}

type cachedPage struct {
	etag string
	body []byte
}

func newReader(pull Pull, token config.Secret) *reader {
	client := &http.Client{Timeout: 30 * time.Second, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(via) > 3 {
			return errElsewhere
		}
		return nil
	}}
	return &reader{Pull: pull, token: token, client: client, pages: map[string]cachedPage{}}
}

func get[T any](ctx context.Context, r *reader, path string) (value T, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.api+path, nil)
	if err != nil {
		return value, err
	}
	request.Header.Set("User-Agent", "landbot")
	if r.token != "" {
		request.Header.Set("Authorization", "token "+string(r.token))
	}
	page := r.pages[path]
	if page.etag != "" {
		request.Header.Set("If-None-Match", page.etag)
	}
	reply, err := r.client.Do(request)
	if err != nil {
		return value, err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusNotModified {
		page.etag = reply.Header.Get("ETag")
		if page.body, err = io.ReadAll(http.MaxBytesReader(nil, reply.Body, maxReplyBytes)); err != nil {
			return value, err
		}
		if reply.StatusCode != http.StatusOK {
			return value, refusal(reply.StatusCode, reply.Header, page.body)
		}
	}
	if json.Unmarshal(page.body, &value) != nil {
		return value, fmt.Errorf("%s does not answer like a forge's API", request.URL.Host)
	}
	r.pages[path] = page
	return value, nil
}

// refusal never quotes the body, in which Gitea repeats a token that it does not know.
func refusal(status int, header http.Header, body []byte) error {
	if status == http.StatusForbidden || status == http.StatusTooManyRequests {
		if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 16); err == nil {
			return &forge.RateLimitError{Until: time.Now().Add(time.Duration(seconds) * time.Second)}
		}
		if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
			return &forge.RateLimitError{Until: time.Unix(reset, 0)}
		}
		if status == http.StatusTooManyRequests || strings.Contains(string(body), "rate limit") {
			return &forge.RateLimitError{Until: time.Now().Add(time.Minute)}
		}
	}
	if status/100 == 4 && status != http.StatusRequestTimeout {
		return denied{status}
	}
	return fmt.Errorf("the forge answers %d", status)
}

type account struct{ Login string }

// item is a pull request, a comment, a review or a status.
type item struct {
	ID        int64
	Body      string
	User      account
	State     string
	Head      struct{ SHA object.ID }
	Created   time.Time `json:"created_at"`
	Updated   time.Time `json:"updated_at"`
	Submitted time.Time `json:"submitted_at"`
	Context   string
	Creator   account
}

// list reads every page. Gitea ignores paging for comments, and sends them all each time.
func (r *reader) list(ctx context.Context, path string) ([]item, error) {
	var all []item
	seen := map[int64]bool{}
	size := "per_page"
	if r.Kind == config.Gitea {
		size = "limit"
	}
	for number := 1; number <= maxPages; number++ {
		page, err := get[[]item](ctx, r, fmt.Sprintf("%s?page=%d&%s=%d", path, number, size, pageSize))
		before := len(all)
		for _, each := range page {
			if !seen[each.ID] {
				all, seen[each.ID] = append(all, each), true
			}
		}
		if err != nil || len(page) != pageSize || len(all) == before {
			return all, err
		}
	}
	return nil, fmt.Errorf("the forge lists more than %d items", maxPages*pageSize)
}

// thread reads the pull request and all that was written on it.
func (r *reader) thread(ctx context.Context) (thread, error) {
	path := fmt.Sprintf("/pulls/%d", r.number)
	pull, err := get[item](ctx, r, path)
	if err != nil {
		return thread{}, err
	}
	t := thread{author: pull.User.Login, head: pull.Head.SHA, closed: pull.State == "closed"}
	add := func(kind forge.TextKind, items ...item) {
		for _, i := range items {
			t.texts = append(t.texts, forge.Text{
				Kind: kind, ID: i.ID, Number: r.number, Author: i.User.Login, Body: i.Body,
				Created: cmp.Or(i.Submitted, i.Created), Updated: cmp.Or(i.Submitted, i.Updated),
			})
		}
	}
	pull.ID = int64(r.number)
	add(forge.TextBody, pull)
	reviews, err := r.list(ctx, path+"/reviews")
	if err != nil {
		return t, err
	}
	for _, review := range reviews {
		if review.State != "PENDING" {
			add(forge.TextReview, review)
		}
	}
	comments, err := r.list(ctx, fmt.Sprintf("/issues/%d/comments", r.number))
	add(forge.TextComment, comments...)
	return t, err
}

type checkRuns struct {
	Runs []struct {
		Name string
		App  struct{ Slug string }
	} `json:"check_runs"`
}

// statusAuthors lists who set a status named landbot on a commit, which takes write access.
// It is empty if the token may not see that.
func (r *reader) statusAuthors(ctx context.Context, commit object.ID) (logins []string, err error) {
	if r.Kind == config.GitHub {
		var found checkRuns
		found, err = get[checkRuns](ctx, r, "/commits/"+string(commit)+"/check-runs?filter=all&per_page=100&check_name="+forge.StatusName)
		for _, run := range found.Runs {
			if run.Name == forge.StatusName {
				logins = append(logins, run.App.Slug+appSuffix)
			}
		}
	} else {
		var statuses []item
		statuses, err = r.list(ctx, "/statuses/"+string(commit))
		for _, status := range statuses {
			if status.Context == forge.StatusName {
				logins = append(logins, status.Creator.Login)
			}
		}
	}
	if _, hidden := errors.AsType[denied](err); hidden {
		return nil, nil
	}
	return logins, err
}
