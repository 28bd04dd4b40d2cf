package gitea

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	sdk "code.gitea.io/sdk/gitea"
)

// This file makes the requests that the SDK lacks.

// get reads what lies at a path below the repository's.
func get[T any](ctx context.Context, r *repo, path string, into *T) (*sdk.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.address(path), nil)
	if err != nil {
		return nil, err
	}
	response, err := r.forge.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return &sdk.Response{Response: response}, json.NewDecoder(response.Body).Decode(into)
}

// send writes to a path below the repository's.
func send[T any](ctx context.Context, r *repo, method, path string, body T) error {
	payload, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, r.address(path), bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := r.forge.http.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func (r *repo) address(path string) string {
	return r.forge.config.URL + "/api/v1/repos/" + r.path() + path
}
