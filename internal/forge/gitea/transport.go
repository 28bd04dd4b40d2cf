package gitea

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"landbot/internal/forge"
)

const (
	requestTimeout = time.Minute
	maxReply       = 32 << 20
	maxRedirects   = 3
	maxMessage     = 300 // characters of a refusal that an error repeats
)

var errTooLarge = fmt.Errorf("the reply is larger than %d MiB", maxReply>>20)

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*forge.StatusError](err)
	return ok && status.Code == code
}

// refused reports whether Gitea withheld something, which it does with 403 or with 404.
func refused(err error) bool {
	return hasStatus(err, http.StatusForbidden) || hasStatus(err, http.StatusNotFound)
}

func newHTTPClient(next http.RoundTripper, token string) *http.Client {
	if next == nil {
		pooled := http.DefaultTransport.(*http.Transport).Clone()
		pooled.MaxIdleConnsPerHost = 32
		next = pooled
	}
	return &http.Client{Transport: transport{next, token, &atomic.Int64{}}, Timeout: requestTimeout, CheckRedirect: followRename}
}

// followRename repeats a request, unchanged, at a repository's new name. Left alone, net/http
// would turn a write into a GET and report that as success.
func followRename(next *http.Request, via []*http.Request) (err error) {
	first := via[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || !strings.Contains(next.URL.Path, "/api/v1/") {
		return fmt.Errorf("%w: redirected away from the API, to %s://%s: check the forge's url in the config",
			forge.ErrRedirect, next.URL.Scheme, next.URL.Host)
	}
	if len(via) > maxRedirects {
		return fmt.Errorf("%w: too many redirects", forge.ErrRedirect)
	}
	next.Method, next.Header = first.Method, first.Header
	if first.GetBody != nil {
		next.ContentLength = first.ContentLength
		next.Body, err = first.GetBody()
	}
	return err
}

// transport authenticates, bounds replies and types their errors. The SDK reads without a limit,
// keeps only an error's text, and in places drops the error altogether.
type transport struct {
	next         http.RoundTripper
	token        string
	limitedUntil *atomic.Int64 // Unix milliseconds
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if until := time.UnixMilli(t.limitedUntil.Load()); time.Now().Before(until) {
		return nil, &forge.RateLimitError{Until: until}
	}
	request = request.Clone(request.Context())
	if t.token != "" {
		request.Header.Set("Authorization", "token "+t.token)
	}
	request.Header.Set("User-Agent", "landbot")
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	_ = response.Body.Close()
	switch {
	case err != nil:
		return nil, err
	case len(body) > maxReply:
		return nil, errTooLarge
	case response.StatusCode == http.StatusTooManyRequests,
		response.StatusCode == http.StatusForbidden && response.Header.Get("Retry-After") != "":
		until := retryAt(response.Header.Get("Retry-After"), time.Now())
		t.limitedUntil.Store(until.UnixMilli())
		return nil, &forge.RateLimitError{Until: until}
	case response.StatusCode >= http.StatusBadRequest:
		return nil, t.refusal(response.StatusCode, body)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func (t transport) refusal(code int, body []byte) error {
	var reply struct{ Message string }
	_ = json.Unmarshal(body, &reply) // a proxy's error page has no message worth keeping
	if t.token != "" {               // Gitea repeats a token that it does not know
		reply.Message = strings.ReplaceAll(reply.Message, t.token, "[token]")
	}
	text := fmt.Sprintf("%d %s: %s", code, http.StatusText(code), cut(reply.Message, maxMessage))
	return &forge.StatusError{Code: code, Err: errors.New(strings.TrimSuffix(text, ": "))}
}

// retryAt reads the Retry-After of a proxy in front of Gitea.
func retryAt(header string, now time.Time) time.Time {
	if seconds, err := strconv.ParseUint(header, 10, 16); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	if date, err := http.ParseTime(header); err == nil {
		return date
	}
	return now.Add(time.Minute)
}

// cut keeps the first characters of a text, and no reference to the rest.
func cut(text string, characters int) string {
	if len(text) <= characters {
		return text
	}
	for at := range text {
		characters--
		if characters < 0 {
			return strings.Clone(text[:at])
		}
	}
	return text
}
