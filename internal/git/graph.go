package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// Graph maps commits to their parents.
type Graph map[object.ID][]object.ID

// Boundary lists, in order, the parents that are not themselves in the graph.
func (g Graph) Boundary() []object.ID {
	var outside []object.ID
	for _, parents := range g {
		for _, parent := range parents {
			if _, inside := g[parent]; !inside {
				outside = append(outside, parent)
			}
		}
	}
	slices.Sort(outside)
	return slices.Compact(outside)
}

// ParentsFirst lists the commits that tip leads to, each after its parents.
func (g Graph) ParentsFirst(tip object.ID) (order []object.ID) {
	seen := map[object.ID]bool{}
	var visit func(object.ID)
	visit = func(commit object.ID) {
		parents, inside := g[commit]
		if !inside || seen[commit] {
			return
		}
		seen[commit] = true
		for _, parent := range parents {
			visit(parent)
		}
		order = append(order, commit)
	}
	visit(tip)
	return order
}

// BroughtUpTo is Brought, cut short after so many commits.
func (r *Repo) BroughtUpTo(ctx context.Context, most int, base object.ID, tips ...object.ID) (Graph, error) {
	return r.graph(ctx, append([]object.ID{"^" + base}, tips...), "--max-count="+strconv.Itoa(most))
}

// Brought is the commits that tips have and base lacks.
func (r *Repo) Brought(ctx context.Context, base object.ID, tips ...object.ID) (Graph, error) {
	return r.graph(ctx, append([]object.ID{"^" + base}, tips...))
}

func (r *Repo) graph(ctx context.Context, revisions []object.ID, options ...string) (Graph, error) {
	args := append([]string{"rev-list", "--parents", "--stdin"}, options...)
	out, err := r.run(ctx, call{args: args, stdin: idLines(revisions)})
	if err != nil {
		return nil, err
	}
	graph := Graph{}
	for line := range strings.Lines(string(out)) {
		ids := idFields(line)
		graph[ids[0]] = ids[1:]
	}
	return graph, nil
}

// Arrival is the commit on tip's first-parent chain that brought in an ancestor of tip. It is
// the ancestor itself if that stands on the chain. For a commit that tip lacks, it is tip.
func (r *Repo) Arrival(ctx context.Context, ancestor, tip object.ID) (object.ID, error) {
	descendants, err := r.graph(ctx, []object.ID{"^" + ancestor, tip}, "--ancestry-path")
	if err != nil {
		return "", err
	}
	arrival := tip
	for arrival != ancestor && len(descendants[arrival]) > 0 {
		parent := descendants[arrival][0]
		if _, holds := descendants[parent]; !holds && parent != ancestor {
			break
		}
		arrival = parent
	}
	return arrival, nil
}

// Arrival says how a commit came onto a branch.
type Arrival struct {
	Commit object.ID // on the first-parent chain: the commit itself, or the merge that brought it
	Place  int       // of that on the chain; the oldest is lowest
}

// Arrivals says, of each commit that tip has and since lacks, how it came.
func (r *Repo) Arrivals(ctx context.Context, since, tip object.ID) (map[object.ID]Arrival, error) {
	graph, err := r.Brought(ctx, since, tip)
	if err != nil {
		return nil, err
	}
	var chain []object.ID
	for next := []object.ID{tip}; len(next) > 0 && graph[next[0]] != nil; next = graph[next[0]] {
		chain = append(chain, next[0])
	}
	arrivals := make(map[object.ID]Arrival, len(graph))
	for i, merge := range slices.Backward(chain) {
		for unseen := []object.ID{merge}; len(unseen) > 0; unseen = unseen[1:] {
			parents, inside := graph[unseen[0]]
			if _, seen := arrivals[unseen[0]]; inside && !seen {
				arrivals[unseen[0]], unseen = Arrival{Commit: merge, Place: len(chain) - i}, append(unseen, parents...)
			}
		}
	}
	return arrivals, nil
}

// Lacks returns those of the ids that are not in tip's history. They need not exist.
func (r *Repo) Lacks(ctx context.Context, tip object.ID, ids []object.ID) (map[object.ID]bool, error) {
	headers, err := r.Headers(ctx, ids...)
	if err != nil {
		return nil, err
	}
	commits := slices.DeleteFunc(slices.Clone(ids), func(id object.ID) bool { return headers[id].Type != "commit" })
	beyond, err := r.Brought(ctx, tip, commits...)
	lacking := map[object.ID]bool{}
	for _, id := range ids {
		if _, outside := beyond[id]; outside || headers[id].Type != "commit" {
			lacking[id] = true
		}
	}
	return lacking, err
}

// IsAncestor reports whether tip is the commit or descends from it.
func (r *Repo) IsAncestor(ctx context.Context, commit, tip object.ID) (bool, error) {
	_, err := r.output(ctx, "merge-base", "--is-ancestor", string(commit), string(tip))
	if exitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// MergeBases lists the best common ancestors of a commit and a merge of the others.
func (r *Repo) MergeBases(ctx context.Context, commit object.ID, others ...object.ID) ([]object.ID, error) {
	args := []string{"merge-base", "--all", string(commit)}
	for _, other := range others {
		args = append(args, string(other))
	}
	out, err := r.output(ctx, args...)
	if exitCode(err) == 1 {
		return nil, nil
	}
	return idFields(out), err
}

// Behind counts the commits on tip's first-parent chain that a commit lacks.
func (r *Repo) Behind(ctx context.Context, commit, tip object.ID) (int, error) {
	out, err := r.output(ctx, "rev-list", "--count", "--first-parent", string(tip), "^"+string(commit), "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// Search picks commits by a fixed text in their message.
type Search struct {
	Tip, Since  object.ID // Since may be empty
	Text        string
	FirstParent bool
}

// Log calls visit with each commit that the search finds, parents before children.
func (r *Repo) Log(ctx context.Context, search Search, visit func(object.ID, object.Commit)) error {
	args := []string{"rev-list", "--reverse", "--topo-order", "--fixed-strings", "--grep=" + search.Text, string(search.Tip)}
	if search.FirstParent {
		args = append(args, "--first-parent")
	}
	if search.Since != "" {
		args = append(args, "^"+string(search.Since))
	}
	out, err := r.output(ctx, append(args, "--")...)
	if err != nil {
		return err
	}
	return r.ReadObjects(ctx, idFields(out), func(id object.ID, raw []byte) error {
		commit, err := object.ParseCommit(raw)
		if err == nil {
			visit(id, commit)
		}
		return err
	})
}

func idFields(text string) []object.ID {
	var ids []object.ID
	for field := range strings.FieldsSeq(text) {
		ids = append(ids, object.ID(field))
	}
	return ids
}
