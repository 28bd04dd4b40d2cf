package report

import (
	"cmp"
	"fmt"
	"strings"

	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

// collisionPaths is how many paths a collision's comment lists.
const collisionPaths = 20

// Colliding is one of two open pull requests that conflict.
type Colliding struct {
	Number int
	Epic   protocol.EpicID // empty if nothing names one
}

// Collision is the comment that tells a pull request of another that it conflicts with.
type Collision struct {
	Own, Other Colliding
	Base       string
	Paths      []string
	Last       bool // it will be told of no more
}

func (c Collision) String() string {
	other := fmt.Sprintf("#%d", c.Other.Number)
	if c.Other.Epic != "" {
		other += fmt.Sprintf(" (%s)", quote.Code(string(c.Other.Epic)))
	}
	// A block of several rows is never read as a protocol line, whatever a path spells.
	rows := []string{"They conflict in " + Count(len(c.Paths), "path") + ":"}
	for _, path := range c.Paths[:min(collisionPaths, len(c.Paths))] {
		rows = append(rows, "  "+quote.Clip(quote.OneLine(path), 300))
	}
	if len(c.Paths) > collisionPaths {
		rows = append(rows, fmt.Sprintf("  and %d more", len(c.Paths)-collisionPaths))
	}
	paragraphs := []string{
		fmt.Sprintf("This pull request collides with %s. Whichever lands second will have to resolve the conflict.", other),
		quote.Block(strings.Join(rows, "\n")),
		fmt.Sprintf("You can carry on. If #%d lands first, run %s and resolve it then.",
			c.Other.Number, quote.Code("git fetch origin && git merge origin/"+c.Base)),
		c.orderThem(),
	}
	if c.Last {
		paragraphs = append(paragraphs, "landbot will report no further collisions here.")
	}
	return strings.Join(paragraphs, "\n\n")
}

// orderThem offers only the newer one to wait for the other, since both doing so would be a cycle.
func (c Collision) orderThem() string {
	if c.Own.Number < c.Other.Number {
		return fmt.Sprintf("Or have #%d, which is newer, merge this work now and %s. Then this one lands first, as it is.", c.Other.Number, waitFor(c.Other, c.Own))
	}
	return fmt.Sprintf("Or resolve it now, and land second: run `git fetch origin refs/pull/%d/head && git merge FETCH_HEAD`, then %s.",
		c.Other.Number, waitFor(c.Own, c.Other))
}

func waitFor(second, first Colliding) string {
	if first.Epic == "" || first.Epic.Is(second.Epic) {
		return fmt.Sprintf("add `Depends-On: #%d` to its description", first.Number)
	}
	return "submit with " + quote.Code(fmt.Sprintf("landbot submit %s --after %s -- <check>", cmp.Or(second.Epic, "<id>"), first.Epic))
}
