// Package supply fills a checkout with its submodules and Git LFS files. A worker writes the files
// that name them, so it fetches only from beside the repository, and only what that worker may see.
package supply

import (
	"context"
	"fmt"

	"landbot/internal/git"
	"landbot/internal/git/object"
)

// Supplier fills the checkouts of one repository. It is safe for concurrent use.
type Supplier struct {
	Dir    string // for what it has fetched; this repository's alone
	Remote func(context.Context) (git.Remote, error)
	// Approved is set when an owner approves each change to .gitmodules before it gets here.
	Approved bool

	cache cache
}

// Gap is something that a checkout lacks.
type Gap struct {
	What string // such as `the submodule "lib"`
	Why  string
	Mend string // what an admin can do, if the branch has the gap
}

// Fault is a gap that a tree has and main has not, and so the tree's own doing.
type Fault struct{ Gap }

func (f *Fault) Error() string { return fmt.Sprintf("%s: %s", f.What, f.Why) }

// Outage is a failure to fetch that says nothing about the tree.
type Outage struct {
	What string
	Err  error
}

func (o *Outage) Error() string { return fmt.Sprintf("%s: %v", o.What, o.Err) }
func (o *Outage) Unwrap() error { return o.Err }

// filling is one call of Fill.
type filling struct {
	*Supplier
	repo   *git.Repo
	main   object.ID
	remote git.Remote
	own    address

	fetched  map[pin]fetched
	known    *known          // read at the first need
	approved map[string]bool // by address
	gaps     []Gap
	files    int
	bytes    int64
}

// Fill completes a fresh checkout of tree, which is to land on the commit main. It returns the gaps
// that are not the tree's fault: the tests may not need those files.
func (s *Supplier) Fill(ctx context.Context, checkout *git.Checkout, repo *git.Repo, tree, main object.ID) ([]Gap, error) {
	leaves, err := repo.Leaves(ctx, tree)
	if err != nil {
		return nil, err
	}
	f := &filling{Supplier: s, repo: repo, main: main, fetched: map[pin]fetched{}, approved: map[string]bool{}}
	err = f.fill(ctx, checkout, &module{repo: repo, leaves: leaves}, new(0))
	return f.gaps, err
}

// connect asks for the remote anew for each transfer, since tokens expire.
func (f *filling) connect(ctx context.Context) (err error) {
	if f.remote, err = f.Remote(ctx); err != nil {
		return err
	}
	own, ok := parseAddress(f.remote.URL)
	if !ok {
		own = address{scheme: "other", prefix: f.remote.URL, names: []string{}} // it has no siblings
	}
	f.own = own
	return nil
}

// addressOf is where a module's repository is. Call it after connect.
func (f *filling) addressOf(m *module) address {
	if m.depth == 0 {
		return f.own
	}
	return m.at
}

// remoteAt gives a sibling landbot's credentials.
func (f *filling) remoteAt(at address) git.Remote {
	remote := f.remote
	remote.URL = at.url()
	return remote
}
