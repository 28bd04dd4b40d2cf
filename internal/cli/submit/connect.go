package submit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/cli/await"
	"landbot/internal/cli/reponame"
	"landbot/internal/cli/submit/site"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/connect"
	"landbot/internal/git"
	"landbot/internal/record"
)

const urlFix = "Give the repository's web address, as in `--url https://git.example.com/OWNER/NAME`. Where there is no forge, use `--print`."

// hosted is a submission to a repository on a forge.
type hosted struct {
	*submission
	site  site.Site
	token config.Secret
	repo  string            // the target, as owner/name
	api   forge.Contributor // of that
	from  forge.Head
}

// connect finds the forge, the repository that origin is, and the one that the work is to land in.
func (s *submission) connect(ctx context.Context) (h *hosted, t target, err error) {
	h = &hosted{submission: s}
	if h.site, err = s.findSite(ctx); err != nil {
		return nil, t, err
	}
	if err := h.findToken(); err != nil {
		return nil, t, err
	}
	// Git's own credentials go first. Without any, it is given the token, for this forge only.
	credentials := git.Remote{URL: h.site.Server.String() + "/", User: "x-access-token", Password: string(h.token)}
	s.origin.Fallback = credentials
	origin, home, err := h.findHomes(ctx)
	if err != nil {
		return nil, t, err
	}
	h.repo, h.from = home.Name, forge.Head{Repo: origin.Name, Branch: s.branch}
	if h.api, err = h.client(home.Name); err != nil {
		return nil, t, err
	}
	peer := s.origin
	if home.Name != origin.Name {
		peer = git.Peer{Name: h.site.CloneURL(home.Name), Fallback: credentials}
		s.tell("origin is the fork %s, so the work is to land in %s.", origin.Name, home.Name)
	}
	t, err = s.reach(ctx, home.Name, peer, home.DefaultBranch)
	return h, t, err
}

func (s *submission) findSite(ctx context.Context) (found site.Site, err error) {
	sites := site.OfRemotes(s.urls.Push, s.urls.Fetch, s.urls.Written)
	if s.URL != "" {
		if sites, err = site.OfURL(s.URL); err != nil {
			return found, err
		}
	}
	if len(sites) == 0 {
		return found, stop{fmt.Sprintf("origin, %s, does not tell which forge the repository is on.", s.urls.Push), urlFix}
	}
	if found, err = site.Identify(ctx, sites); err != nil {
		return found, stop{fmt.Sprintf("No forge was found: %v.", err), "If it is only down, run submit again later. " + urlFix}
	}
	return found, nil
}

func (h *hosted) findToken() (err error) {
	if h.token, err = h.Wait.Token(h.site.Kind); err != nil || h.token != "" {
		return err
	}
	return stop{fmt.Sprintf("There is no token for %s in %s.", h.site.Server.String(), await.TokenVariables(h.site.Kind)), h.tokenFix()}
}

func (h *hosted) tokenFix() string {
	product := h.site.Kind.Product()
	return fmt.Sprintf("Make one at %s%s, with %s. Then run `export LANDBOT_TOKEN=TOKEN`, or give `--token-file FILE`.",
		h.site.Server.String(), product.TokenPage, product.TokenRights)
}

func (h *hosted) client(repo string) (forge.Contributor, error) {
	return connect.Contribute(h.site.Kind, h.site.Server.String(), repo, h.token, nil)
}

func (h *hosted) home(ctx context.Context, repo string) (forge.Home, error) {
	api, err := h.client(repo)
	if err != nil {
		return forge.Home{}, err
	}
	return api.Home(ctx)
}

// findHomes reads the repository that origin is, and the target: the one that --url names, or else
// the parent of a fork.
func (h *hosted) findHomes(ctx context.Context) (origin, target forge.Home, err error) {
	pushedTo := reponame.At(h.urls.Push)
	named := h.URL != "" && h.site.Repo != ""
	name := cmp.Or(h.site.Repo, pushedTo)
	if name == "" {
		return origin, target, stop{"Neither origin nor --url names the repository.", urlFix}
	}
	if target, err = h.home(ctx, name); err != nil {
		return origin, target, h.explain(err, "read "+name)
	}
	origin = target
	if pushedTo != "" && !strings.EqualFold(pushedTo, name) {
		// A path or a mirror need not spell any repository's name.
		other, err := h.home(ctx, pushedTo)
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			return origin, target, h.explain(err, "read "+pushedTo)
		}
		if other.Parent != "" {
			origin = other
		}
	}
	if err := h.listOrigin(ctx); err != nil || named || target.Parent == "" || origin != target {
		return origin, target, err
	}
	own, err := h.landsItself(ctx, origin)
	if err != nil || own {
		return origin, target, err
	}
	target, err = h.home(ctx, origin.Parent)
	return origin, target, h.explain(err, "read "+origin.Parent)
}

// landsItself reports whether landbot lands work in a fork, and not only in its parent.
func (h *hosted) landsItself(ctx context.Context, fork forge.Home) (bool, error) {
	tip := h.pushed.Tips[fork.DefaultBranch]
	if tip == "" {
		return false, nil
	}
	records, err := h.recordsOn(ctx, h.origin, fork.DefaultBranch, tip)
	return slices.ContainsFunc(records, func(r record.Record) bool { return strings.EqualFold(r.Repo, fork.Name) }), err
}

// explain puts a forge's error in a worker's terms. The adapters speak to an operator, who has a config.
func (h *hosted) explain(err error, action string) error {
	server := h.site.Server.String()
	refusal, refused := errors.AsType[*forge.StatusError](err)
	_, limited := errors.AsType[*forge.RateLimitError](err)
	switch {
	case err == nil:
		return nil
	case limited:
	case errors.Is(err, forge.ErrUnauthorized):
		return stop{fmt.Sprintf("%s does not accept the token (401): it is wrong, or has expired.", server), h.tokenFix()}
	case errors.Is(err, forge.ErrForbidden):
		return stop{fmt.Sprintf("The token may not %s on %s (403).", action, server), h.tokenFix()}
	case errors.Is(err, forge.ErrNotFound):
		return stop{fmt.Sprintf("submit could not %s on %s: it is not there, or the token may not see it (404).", action, server),
			"Check the token's access. If the name is wrong, give the repository's web address with `--url URL`."}
	case errors.Is(err, forge.ErrRedirect):
		return stop{server + " redirects to another server, which must not see the token.", "Give the address that the browser ends up at with `--url URL`."}
	case refused:
		err = refusal
	}
	return stop{fmt.Sprintf("submit could not %s on %s: %v", action, server, err), "Run submit again; it takes up where it stopped."}
}
