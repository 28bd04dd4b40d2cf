package record

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git/object"
)

// Trust says whose records count, and for what.
type Trust struct {
	Repo         string
	FormerRepos  []string        // names that the repository had before
	Branch       string          // a full ref; empty: any
	Keys         []ssh.PublicKey // sign every kind but overrides
	OverrideKeys []ssh.PublicKey // sign only overrides
}

// Verify returns the record of a raw commit object if it is valid. An error is a clause about the
// commit, for whoever pushed it; ErrNoRecord is one of them.
func (t Trust) Verify(raw []byte) (Record, error) {
	commit, err := object.ParseCommit(raw)
	if err != nil {
		return Record{}, err
	}
	r, err := Parse(commit.Message)
	if err != nil {
		return Record{}, err
	}
	key, err := signedBy(raw, commit)
	if err != nil {
		return Record{}, err
	}
	for _, err := range []error{t.checkKey(key, r.Kind), t.checkRepo(r), r.CheckBranch(t.Branch), r.checkParents(commit.Parents)} {
		if err != nil {
			return Record{}, err
		}
	}
	return r, nil
}

func (t Trust) checkKey(key ssh.PublicKey, kind Kind) error {
	lands, overrides := HasKey(t.Keys, key), HasKey(t.OverrideKeys, key)
	switch {
	case kind == Override && overrides, kind != Override && lands:
		return nil
	case kind == Override:
		return fmt.Errorf("it is an override signed by %s, which is not one of the override keys", ssh.FingerprintSHA256(key))
	case overrides:
		return fmt.Errorf("it is signed by the override key %s, which may sign only overrides", ssh.FingerprintSHA256(key))
	}
	return fmt.Errorf("it is signed by %s, which is not a trusted key", ssh.FingerprintSHA256(key))
}

func (t Trust) checkRepo(r Record) error {
	named := func(name string) bool { return strings.EqualFold(name, r.Repo) }
	if named(t.Repo) || slices.ContainsFunc(t.FormerRepos, named) {
		return nil
	}
	return fmt.Errorf("its record is for the repository %q, not %s", r.Repo, t.Repo)
}

// CheckBranch is Verify's rule on the branch, for a caller that learns the branch later.
func (r Record) CheckBranch(ref string) error {
	if ref == "" || r.Branch == ref {
		return nil
	}
	return fmt.Errorf("its record is for the branch %q, not %s", r.Branch, ref)
}

func (r Record) checkParents(parents []object.ID) error {
	merges := r.Kind == Epic || r.Kind == Override
	switch {
	case merges && len(parents) != 2:
		return fmt.Errorf("a record of kind %s needs two parents, and it has %d", r.Kind, len(parents))
	case merges && parents[1] != r.Ready:
		return errors.New("its second parent is not the sha in Landing-Ready")
	case !merges && len(parents) != 1:
		return fmt.Errorf("a record of kind %s needs one parent, and it has %d", r.Kind, len(parents))
	}
	return nil
}

// Verified is the outcome of Verify for one commit.
type Verified struct {
	Record Record
	Err    error
}

// VerifyAll is Verify for many commits, on every core.
func (t Trust) VerifyAll(raws [][]byte) []Verified {
	results := make([]Verified, len(raws))
	workers := min(runtime.GOMAXPROCS(0), len(raws))
	var running sync.WaitGroup
	for first := range workers {
		running.Go(func() {
			for i := first; i < len(raws); i += workers {
				results[i].Record, results[i].Err = t.Verify(raws[i])
			}
		})
	}
	running.Wait()
	return results
}
