package dashboard

import (
	"fmt"
	"time"

	"landbot/internal/report"
	"landbot/internal/server/status"
)

// The plots' geometry, in the units of their viewBox.
const (
	plotLeft, plotWidth  = 36.0, 244.0
	plotTop, plotHeight  = 8.0, 72.0
	rankLeft, rankWidth  = 62.0, 186.0
	rankPitch            = 22.0
	fewestColumns        = 12 // so that a lone landing is no slab
	columnFill, thinnest = 0.72, 1.5
)

// plots is the three plots, laid out.
type plots struct {
	Waits, Days columns
	Refusals    ranking
}

// columns is a plot of upright bars.
type columns struct {
	Summary          string
	Top, First, Last string // the labels of the axes
	Bars             []bar
	Reverts          []bar // drawn over those
}

// ranking is a plot of level bars.
type ranking struct {
	Summary string
	Height  float64
	Bars    []bar
}

type bar struct {
	X, Y, Width, Height float64
	Label, Value        string
}

// End is where a level bar's figure stands.
func (b bar) End() float64 { return b.X + b.Width }

func plotsOf(trends status.Trends) plots {
	return plots{Waits: waitsPlot(trends), Days: daysPlot(trends.Days), Refusals: refusalsPlot(trends.Refusals)}
}

// column places the ith of n bars, with the last one at the right edge.
func column(i, n int, share float64) bar {
	pitch := plotWidth / float64(max(n, fewestColumns))
	height := max(share*plotHeight, thinnest)
	return bar{X: plotLeft + plotWidth - float64(n-i)*pitch, Y: plotTop + plotHeight - height, Width: pitch * columnFill, Height: height}
}

func waitsPlot(trends status.Trends) columns {
	waits, longest := trends.Waits, time.Second
	for _, wait := range waits {
		longest = max(longest, wait.Took)
	}
	plot := columns{
		Summary: fmt.Sprintf("median %s over the last %s", report.Span(trends.Median()), report.Count(len(waits), "landing")),
		Top:     report.Span(longest), First: "older", Last: "newest",
	}
	for i, wait := range waits {
		b := column(i, len(waits), wait.Took.Seconds()/longest.Seconds())
		b.Label, b.Value = string(wait.Epic), report.Span(wait.Took)
		plot.Bars = append(plot.Bars, b)
	}
	return plot
}

func daysPlot(days []status.DayCount) columns {
	most, landed, reverted := 0, 0, 0
	for _, day := range days {
		most, landed, reverted = max(most, day.Landed, day.Reverted), landed+day.Landed, reverted+day.Reverted
	}
	plot := columns{
		Summary: fmt.Sprintf("%d in %d days", landed, len(days)),
		Top:     fmt.Sprint(most), First: days[0].Day.Format("2 Jan"), Last: "today",
	}
	if reverted > 0 {
		plot.Summary += fmt.Sprintf(", %d reverted", reverted)
	}
	for i, day := range days {
		add := func(bars *[]bar, count int, suffix string) {
			if count > 0 {
				b := column(i, len(days), float64(count)/float64(most))
				b.Label, b.Value = day.Day.Format("Mon 2 Jan"), fmt.Sprint(count, suffix)
				*bars = append(*bars, b)
			}
		}
		add(&plot.Bars, day.Landed, "")
		add(&plot.Reverts, day.Reverted, " reverted")
	}
	return plot
}

func refusalsPlot(refusals []status.Refusals) ranking {
	plot := ranking{Height: rankPitch * float64(len(refusals))}
	for i, refusal := range refusals {
		plot.Summary = fmt.Sprintf("in two weeks, most often %s", refusals[0].Check)
		plot.Bars = append(plot.Bars, bar{
			X: rankLeft, Y: float64(i)*rankPitch + 5, Width: max(thinnest, rankWidth*float64(refusal.Count)/float64(refusals[0].Count)), Height: 12,
			Label: string(refusal.Check), Value: fmt.Sprint(refusal.Count),
		})
	}
	return plot
}
