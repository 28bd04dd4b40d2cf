package githubtest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"landbot/test/testkit"
)

// contract is a part of GitHub's OpenAPI description.
type contract struct{ spec *openapi3.T }

// GitHub documents these operations, but the part of its description at hand lacks them.
var beyondContract = []string{
	"GET /meta", "GET /user", "GET /apps/{app_slug}", "GET /repos/{owner}/{repo}/issues/{issue_number}/events",
	"GET /repos/{owner}/{repo}/actions/runs", "GET /repos/{owner}/{repo}/branches",
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

var loadContract = sync.OnceValues(func() (*contract, error) {
	path, found := testkit.FindOutsideData("github/rest-subset.json")
	if !found {
		return nil, nil
	}
	spec, err := openapi3.NewLoader().LoadFromFile(path)
	if err != nil {
		return nil, err
	}
	// GitHub sends null for the head repository of a deleted fork, against its own description.
	for _, name := range []string{"pull-request", "pull-request-simple"} {
		head := spec.Components.Schemas[name].Value.Properties["head"].Value
		repo := *head.Properties["repo"].Value
		repo.Nullable = true
		head.Properties["repo"] = repo.NewRef()
	}
	return &contract{spec}, nil
})

// check validates a request that matched the pattern "METHOD /path", and its reply.
func (c *contract) check(pattern string, request *http.Request, sent []byte, status int, header http.Header, answered []byte) error {
	method, path, _ := strings.Cut(pattern, " ")
	item := c.spec.Paths.Value(path)
	if item == nil || item.GetOperation(method) == nil {
		if slices.Contains(beyondContract, pattern) {
			return nil
		}
		return fmt.Errorf("the contract has no %s", pattern)
	}
	input := &openapi3filter.RequestValidationInput{
		Request: request, PathParams: map[string]string{},
		Route:   &routers.Route{Spec: c.spec, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)},
		Options: &openapi3filter.Options{SkipSettingDefaults: true},
	}
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		input.PathParams[match[1]] = request.PathValue(match[1])
	}
	for name := range request.URL.Query() {
		if input.Route.Operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("the contract has no query parameter %q", name)
		}
	}
	request.Body = io.NopCloser(bytes.NewReader(sent))
	if err := openapi3filter.ValidateRequest(request.Context(), input); err != nil {
		return err
	}
	reply := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: status, Header: header}
	return openapi3filter.ValidateResponse(request.Context(), reply.SetBodyBytes(answered))
}

// Validating reports whether the contract was found and is being enforced.
func (s *Server) Validating() bool { return s.contract != nil }

// Violations takes the breaches of the contract, by either side, that nobody has taken yet. A test
// that made a repository, or its own Server with New, fails on those that are left at its end.
func (s *Server) Violations() []string {
	defer s.lock()()
	taken := s.violations
	s.violations = nil
	return taken
}

func (s *Server) violated(r *http.Request, err error) {
	defer s.lock()()
	s.violations = append(s.violations, fmt.Sprintf("%s %s: %.400s", r.Method, r.URL, err))
}

func (s *Server) reportViolations(tb testing.TB) {
	for _, violation := range s.Violations() {
		tb.Errorf("against GitHub's contract: %s", violation)
	}
}
