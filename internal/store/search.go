package store

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"landbot/internal/life"
	"landbot/internal/protocol/quote"
)

const (
	// searchSchema is the schema that brought the column search.
	searchSchema = 4
	// maxSearchable keeps an entry within what PostgreSQL can index.
	maxSearchable = 1800
)

var (
	digitRun   = regexp.MustCompile(`[0-9]+`)
	numberWord = regexp.MustCompile(`^#?[0-9]+$`)
	likeEscape = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
)

// Search is what the text of an epic must all hold. The zero value finds every epic.
type Search []string

// NewSearch finds the epics whose id, title or worker hold each word, in any letter case. 12 is
// found only as a whole number, and #12 only as that of a pull request.
func NewSearch(words string) (search Search) {
	for word := range strings.FieldsSeq(folded(words)) {
		if numberWord.MatchString(word) {
			word = "\t" + word + "\t"
		}
		search = append(search, word)
	}
	return search
}

// Finds reports whether the search finds an epic.
func (s Search) Finds(epic life.Epic) bool {
	if len(s) == 0 {
		return true
	}
	text := searchable(epic)
	return !slices.ContainsFunc(s, func(word string) bool { return !strings.Contains(text, word) })
}

func (s Search) narrow(where *conditions) {
	for _, word := range s {
		where.sql += " AND search LIKE " + where.param("%"+likeEscape.Replace(word)+"%") + ` ESCAPE '\'`
	}
}

// folded leaves no tab, which sets the numbers apart.
func folded(text string) string { return norm.NFC.String(cases.Fold().String(quote.OneLine(text))) }

func searchable(epic life.Epic) string {
	words := folded(string(epic.ID) + " " + epic.Worker + " " + epic.Title)
	text := fmt.Sprintf("\t#%d\t%[1]d\t%s\t%s\t", epic.Number, words, strings.Join(digitRun.FindAllString(words, -1), "\t"))
	return strings.ToValidUTF8(text[:min(len(text), maxSearchable)], "")
}

// fillSearch makes the epics of an older schema searchable.
func fillSearch(ctx context.Context, db querier) error {
	for last := (life.Epic{}); ; {
		epics, err := list[life.Epic](ctx, db, "SELECT repo, 0, data FROM epics WHERE (repo, epic) > ($1, $2) ORDER BY repo, epic LIMIT 500", last.Repo, last.ID.Key())
		if err != nil || len(epics) == 0 {
			return err
		}
		for _, last = range epics {
			if err := exec(ctx, db, "UPDATE epics SET search = $1 WHERE repo = $2 AND epic = $3", searchable(last), last.Repo, last.ID.Key()); err != nil {
				return err
			}
		}
	}
}
