package console

import (
	"fmt"
	"math"
	"time"
)

// Charts are laid out in percentages, so they stretch with the page and their text does not.

// columnChart stacks each day's counts.
type columnChart struct {
	Ticks   []tick
	Columns []column
	Empty   bool
}

type tick struct {
	Y     string
	Value int64
}

type column struct {
	Day             string
	Label           string // under the axis, on some
	X, Centre, Wide string
	Parts           []part
}

// part is one stretch of a column or of a bar.
type part struct {
	Name        string
	Count       int64
	Start, Size string
	Link        string
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func total(parts []part) (sum int64) {
	for _, p := range parts {
		sum += p.Count
	}
	return sum
}

// newColumnChart places columns that have their Day and their Parts' counts.
func newColumnChart(columns []column) columnChart {
	const ticks, labels, filled = 4, 5, 0.72
	var tallest int64
	for _, c := range columns {
		tallest = max(tallest, total(c.Parts))
	}
	step := roundStep(float64(tallest) / ticks)
	top := max(1, (tallest+step-1)/step) * step
	chart := columnChart{Columns: columns, Empty: tallest == 0}
	for value := int64(0); value <= top; value += step {
		chart.Ticks = append(chart.Ticks, tick{percent(1 - float64(value)/float64(top)), value})
	}
	slot, labelEvery := 1/float64(len(columns)), (len(columns)+labels-1)/labels
	for i := range columns {
		c, centre, stacked := &columns[i], (float64(i)+0.5)*slot, int64(0)
		c.X, c.Centre, c.Wide = percent(centre-slot*filled/2), percent(centre), percent(slot*filled)
		if date, err := time.Parse(time.DateOnly, c.Day); err == nil && i%labelEvery == labelEvery/2 {
			c.Label = date.Format("2 Jan")
		}
		for j := range c.Parts {
			p := &c.Parts[j]
			stacked += p.Count
			p.Start, p.Size = percent(1-float64(stacked)/float64(top)), percent(float64(p.Count)/float64(top))
		}
	}
	return chart
}

// roundStep is the first of 1, 2, 5, 10, 20 and so on that is at least least.
func roundStep(least float64) int64 {
	power := math.Pow(10, math.Floor(math.Log10(max(least, 1))))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= least {
			return int64(multiple * power)
		}
	}
	return int64(10 * power)
}

// newBar places parts side by side, as shares of their sum.
func newBar(parts []part) []part {
	sum, before := float64(max(1, total(parts))), int64(0)
	for i := range parts {
		p := &parts[i]
		p.Start, p.Size = percent(float64(before)/sum), percent(float64(p.Count)/sum)
		before += p.Count
	}
	return parts
}

// compact shortens a round number for an axis.
func compact(n int64) string {
	if n >= 10_000 && n%1000 == 0 {
		return figure(n/1000) + "k"
	}
	return figure(n)
}
