package lfs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"landbot/internal/git"
)

const (
	// BatchSize is how many objects one request may ask about.
	BatchSize = 100
	mediaType = "application/vnd.git-lfs+json"
	maxAnswer = 4 << 20
)

// ErrMissing means that the server has no such object.
var ErrMissing = errors.New("the server has no such object")

// StatusError is an answer other than 200.
type StatusError struct{ Code int }

func (e *StatusError) Error() string { return fmt.Sprintf("the LFS server answered %d", e.Code) }

// Server is the LFS server of a repository that is reached over HTTP. It is always the one beside
// the repository: no .lfsconfig is obeyed.
type Server struct {
	Remote git.Remote
	Client *http.Client // must follow no redirect
}

// Offer is the server's answer about one object.
type Offer struct {
	Pointer
	Error   *struct{ Code int }
	Actions struct {
		Download *struct {
			Href   string
			Header map[string]string
		}
	}
}

func (s Server) objects() string {
	return strings.TrimSuffix(strings.TrimSuffix(s.Remote.URL, "/"), ".git") + ".git/info/lfs/objects/"
}

// Offers asks about at most BatchSize objects. The answers are by OID.
func (s Server) Offers(ctx context.Context, pointers []Pointer) (map[string]Offer, error) {
	question, err := json.Marshal(struct {
		Operation string    `json:"operation"`
		Objects   []Pointer `json:"objects"`
	}{"download", pointers})
	if err != nil {
		return nil, err
	}
	header := s.credentials()
	header.Set("Accept", mediaType)
	header.Set("Content-Type", mediaType)
	body, err := s.send(ctx, http.MethodPost, s.objects()+"batch", header, question)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	var answer struct{ Objects []Offer }
	if err := json.NewDecoder(io.LimitReader(body, maxAnswer)).Decode(&answer); err != nil {
		return nil, fmt.Errorf("the LFS server's answer: %w", err)
	}
	offers := map[string]Offer{}
	for _, offer := range answer.Objects {
		offers[offer.OID] = offer
	}
	return offers, nil
}

// Open starts to download an object. The caller checks the content.
func (s Server) Open(ctx context.Context, offer Offer) (io.ReadCloser, error) {
	if offer.Error != nil {
		switch offer.Error.Code {
		case http.StatusNotFound, http.StatusGone, http.StatusUnprocessableEntity:
			return nil, ErrMissing
		}
		return nil, &StatusError{offer.Error.Code}
	}
	download := offer.Actions.Download
	if download == nil {
		return nil, errors.New("the LFS server offered no download")
	}
	header := http.Header{}
	switch standingOf(s.Remote.URL, download.Href) {
	case elsewhere:
		// Gitea links to its public name or to a bucket, and serves the object at this address too.
		return s.send(ctx, http.MethodGet, s.objects()+offer.OID, s.credentials(), nil)
	case forge:
		header = s.credentials()
	}
	for name, value := range download.Header {
		header.Set(name, value)
	}
	return s.send(ctx, http.MethodGet, download.Href, header, nil)
}

// standing is how a download link relates to the forge.
type standing int

const (
	elsewhere standing = iota
	forge
	storage // the forge's own, under another name; it gets only the headers that came with the link
)

func standingOf(remote, link string) standing {
	own, ownErr := url.Parse(remote)
	target, err := url.Parse(link)
	if err != nil || ownErr != nil {
		return elsewhere
	}
	host, ownHost := strings.ToLower(target.Host), strings.ToLower(own.Host)
	switch {
	case target.Scheme == own.Scheme && host == ownHost:
		return forge
	case target.Scheme != "https":
		return elsewhere
	case ownHost == "github.com" && (strings.HasSuffix(host, ".githubusercontent.com") || host == "github-cloud.s3.amazonaws.com"),
		host == "media."+ownHost, // GitHub Enterprise Server, with subdomain isolation
		strings.HasSuffix(ownHost, ".ghe.com") && strings.HasSuffix(host, "."+ownHost):
		return storage
	}
	return elsewhere
}

func (s Server) credentials() http.Header {
	request := http.Request{Header: http.Header{}}
	if s.Remote.User != "" {
		request.SetBasicAuth(s.Remote.User, s.Remote.Password)
	}
	return request.Header
}

// send leaves the address out of its errors, since a download link may be signed.
func (s Server) send(ctx context.Context, method, address string, header http.Header, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the LFS server's address is malformed")
	}
	request.Header = header
	response, err := s.Client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the LFS server: %w", errors.Unwrap(err))
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, &StatusError{response.StatusCode}
	}
	return response.Body, nil
}
