package config

import (
	"bytes"
	_ "embed"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"text/template"
)

// ProposalMark begins each line of a proposal that is not switched on. To YAML it is a comment.
const ProposalMark = "#>"

// Starter is what a first config needs to know.
type Starter struct {
	Hosted                        bool // false leaves the forge and the roles as comments
	Kind                          ForgeKind
	URL                           string
	PublicURL                     string // where the forge reaches landbot; may be empty
	AppID                         int64
	Repo, Branch, BranchPrefix    string
	Workers, Coordinators, Owners []string
	Proposal                      Proposal
	Gated                         bool // false leaves the proposal as comments
}

// Proposal is a gate for one project, and the fence that goes with it.
type Proposal struct {
	Setup     []string // its lines; none if nothing is to be downloaded
	Command   []string // its lines
	Reports   []string
	Sandbox   Sandbox
	Fence     []string
	Manifests []string // that are left out of the fence on purpose
	Notes     []string // for the admin, one line each
}

//go:embed starter.yaml.tmpl
var starterText string

// Listen is where the forge's webhooks arrive. A public URL of plain HTTP with a port is landbot's
// own address; any other is that of a proxy on this machine.
func (s Starter) Listen() string {
	public, err := url.Parse(s.PublicURL)
	if err != nil || public.Scheme != "http" || public.Port() == "" {
		return "127.0.0.1:8080"
	}
	if host := public.Hostname(); strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() {
		return public.Host
	}
	return "0.0.0.0:" + public.Port()
}

// Render returns a short, commented config that loads once its variables are set.
func (s Starter) Render() ([]byte, error) {
	starter, err := template.New("").Funcs(template.FuncMap{
		"quote": strconv.Quote, "list": quotedList, "join": strings.Join, "mark": func() string { return ProposalMark },
	}).Parse(starterText)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := starter.Execute(&text, s); err != nil {
		return nil, err
	}
	if _, err := Parse("new config", text.Bytes(), func(string) string { return "set later" }); err != nil {
		return nil, fmt.Errorf("these settings would not make a valid config:\n%w", err)
	}
	return text.Bytes(), nil
}

func quotedList(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(strings.TrimSpace(word))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
