package collisions

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
)

// reach is how many others a pull request is paired with, on each side, over one path. Without it, a
// file that everyone changes would cost the square of the open pull requests.
const reach = 50

// pair is two places in a list of pull requests, the lower first.
type pair [2]int

// overlapping pairs the pull requests into one branch that change the same path, or of which one
// changes what lies under a path of the other. Pairs over a path that few change come first, so
// that they never wait behind a crowd. In a crowd neighbours come first, so that all get a turn.
func overlapping(pulls []Pull) []pair {
	changers := map[place][]int{}
	for i, pull := range pulls {
		for _, path := range pull.Paths {
			changers[place{pull.Base, path}] = append(changers[place{pull.Base, path}], i)
		}
	}
	var pairs []pair
	seen := map[pair]bool{}
	add := func(a, b int) {
		found := pair{min(a, b), max(a, b)}
		if a != b && !seen[found] {
			seen[found], pairs = true, append(pairs, found)
		}
	}
	for i, pull := range pulls {
		for _, folder := range foldersOf(pull.Paths) {
			above := changers[place{pull.Base, folder}]
			for _, other := range above[:min(reach, len(above))] {
				add(i, other)
			}
		}
	}
	for _, crowd := range crowds(changers) {
		for distance := 1; distance <= reach; distance++ {
			for i := distance; i < len(crowd); i++ {
				add(crowd[i-distance], crowd[i])
			}
		}
	}
	return pairs
}

// place is a path on the branch that pull requests target.
type place struct{ base, path string }

// crowds lists each group that changes one path, once, the smallest first.
func crowds(changers map[place][]int) [][]int {
	groups := slices.DeleteFunc(slices.Collect(maps.Values(changers)), func(group []int) bool { return len(group) < 2 })
	slices.SortFunc(groups, func(a, b []int) int { return cmp.Or(cmp.Compare(len(a), len(b)), slices.Compare(a, b)) })
	return slices.CompactFunc(groups, slices.Equal)
}

// foldersOf lists, in order, the folders that the paths lie in, at any depth.
func foldersOf(paths []string) []string {
	folders := map[string]bool{}
	for _, path := range paths {
		for folder := range upFrom(path) {
			if folders[folder] {
				break
			}
			folders[folder] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// upFrom yields a path's folder, then that folder's, and so on.
func upFrom(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(path, '/'); end > 0 && yield(path[:end]); {
			end = strings.LastIndexByte(path[:end], '/')
		}
	}
}
