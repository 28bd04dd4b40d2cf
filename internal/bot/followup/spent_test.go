package followup

import (
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
)

var noon = time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)

func TestWhichLandingsUseUpTheirBranch(t *testing.T) {
	merged := func(pull *forge.Pull) { pull.Open, pull.Merged = false, true }
	for name, row := range map[string]struct {
		request func(*life.Request)
		pull    func(*forge.Pull)
		want    bool
	}{
		"landbot has just marked it":         {want: true},
		"the forge has marked it":            {pull: merged, want: true},
		"its head only merged the base":      {pull: func(p *forge.Pull) { p.Head = "judged" }, want: true},
		"it was left open by an old landing": {request: func(r *life.Request) { r.Recovered = true }, want: true},
		"its head has moved":                 {pull: func(p *forge.Pull) { p.Head = "newer" }},
		"it is from a fork":                  {pull: func(p *forge.Pull) { p.Fork = true }},
		"it has another base":                {pull: func(p *forge.Pull) { p.Base = "next" }},
		"it was closed unmerged":             {pull: func(p *forge.Pull) { p.Open = false }},
		"the database was lost":              {request: func(r *life.Request) { r.Recovered = true }, pull: merged},
		"somebody else merged it":            {request: func(r *life.Request) { r.Earlier = true }, pull: merged},
		"an old backup was restored":         {request: func(r *life.Request) { r.Decided = noon.Add(-oldLanding) }, pull: merged},
	} {
		request := life.Request{Answer: life.Answer{SHA: "ready", Base: "main"}, Head: "judged", Decided: noon.Add(-time.Hour)}
		pull := forge.Pull{Open: true, Base: "main", Branch: "work", Head: "ready"}
		if row.request != nil {
			row.request(&request)
		}
		if row.pull != nil {
			row.pull(&pull)
		}
		if got := isSpent(request, pull, noon); got != row.want {
			t.Errorf("%s: spent is %t", name, got)
		}
	}
}
