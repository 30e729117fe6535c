package ui

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/text"
)

// Sample holds the value of each series of a Chart at one time.
type Sample struct {
	At     time.Duration
	Values []int
}

func (s Sample) total() (sum int) {
	for _, value := range s.Values {
		sum += value
	}
	return sum
}

// Chart stacks some series over time.
type Chart struct {
	Box     Box
	Glyphs  []string // one for each series, in its colour
	Samples []Sample // at least one, in order of time
}

// Draw returns exactly height lines of exactly width cells.
func (c Chart) Draw(width, height int) []string {
	highest := max(1, slices.MaxFunc(c.Samples, func(a, b Sample) int { return a.total() - b.total() }).total())
	rows := max(1, height-BoxLines-2)
	axis := newValueAxis(highest, rows)
	if axis.logarithmic {
		c.Box.TopRight = Dim.Render("log scale")
	}
	labelWidth := len(text.Number(highest))
	columns := width - BoxColumns - labelWidth - 1
	lines := make([]string, rows)
	for row := range lines {
		lines[row] = Dim.Render(axis.label(row, labelWidth))
	}
	for _, sample := range c.byColumn(columns) {
		bar := c.bar(sample, axis.rowsFor(sample.total()))
		for row := range lines {
			if row < len(bar) {
				lines[row] += bar[row]
			} else {
				lines[row] += " "
			}
		}
	}
	slices.Reverse(lines)
	ticks, times := c.timeAxis(columns)
	lines = append(lines,
		Dim.Render(FitRight("0", labelWidth)+"└"+ticks),
		Dim.Render(strings.Repeat(" ", labelWidth+1)+times))
	return c.Box.Draw(lines, width, height)
}

// valueAxis holds the highest value that each step stands for, from the bottom up.
type valueAxis struct {
	tops        []int
	rowsPerStep int
	logarithmic bool
}

// newValueAxis is logarithmic for a wide range, or the peak of the first traversal would flatten all that follows.
func newValueAxis(highest, rows int) valueAxis {
	axis := valueAxis{rowsPerStep: max(1, rows/highest), logarithmic: rows > 2 && highest > 5*rows}
	rows = min(rows, highest)
	below := 0
	for row := 1; row <= rows; row++ {
		top := (highest*row + rows - 1) / rows
		if axis.logarithmic {
			top = int(math.Round(math.Pow(float64(highest), float64(row)/float64(rows))))
		}
		below = max(top, below+1)
		axis.tops = append(axis.tops, below)
	}
	return axis
}

func (a valueAxis) rowsFor(value int) int {
	if value == 0 {
		return 0
	}
	step, _ := slices.BinarySearch(a.tops, value)
	return (step + 1) * a.rowsPerStep
}

func (a valueAxis) label(row, width int) string {
	if step := row / a.rowsPerStep; step < len(a.tops) && (row+1)%a.rowsPerStep == 0 {
		return FitRight(text.Number(a.tops[step]), width) + "┤"
	}
	return FitRight("", width) + "│"
}

func (c Chart) timeAt(column, columns int) time.Duration {
	first, last := c.Samples[0].At, c.Samples[len(c.Samples)-1].At
	return first + time.Duration(float64(last-first)*float64(column)/float64(columns))
}

// byColumn gives each column an equal span of time. It shows the span's highest sample, or else the last before it.
func (c Chart) byColumn(columns int) []Sample {
	shown := make([]Sample, columns)
	next := 0
	for column := range shown {
		shown[column] = c.Samples[max(next-1, 0)]
		for first := next; next < len(c.Samples) && c.Samples[next].At <= c.timeAt(column+1, columns); next++ {
			if next == first || c.Samples[next].total() > shown[column].total() {
				shown[column] = c.Samples[next]
			}
		}
	}
	return shown
}

// bar shares its cells among the series in proportion, from the bottom up.
func (c Chart) bar(s Sample, cells int) (bar []string) {
	sum, total := 0, s.total()
	for i, value := range s.Values {
		sum += value
		for len(bar)*total < sum*cells {
			bar = append(bar, c.Glyphs[i])
		}
	}
	return bar
}

// tickStep returns the first of these round times that is at least as long as needed, or else a number of days.
func tickStep(needed time.Duration) time.Duration {
	const day = 24 * time.Hour
	for _, minutes := range []time.Duration{1, 5, 15, 30, 60, 2 * 60, 3 * 60, 6 * 60, 12 * 60} {
		if minutes*time.Minute >= needed {
			return minutes * time.Minute
		}
	}
	return (needed + day - 1) / day * day
}

// timeAxis puts its ticks at round times.
func (c Chart) timeAxis(columns int) (ticks, times string) {
	const leastGap = 7
	first, last := c.Samples[0].At, c.Samples[len(c.Samples)-1].At
	span := max(last-first, 1)
	step := tickStep(span * leastGap / time.Duration(columns))
	for at := (first + step - 1) / step * step; at <= last; at += step {
		column, label := int(float64(at-first)/float64(span)*float64(columns)), text.Duration(at)
		if column+len(label) > columns {
			break
		}
		ticks += strings.Repeat("─", column-Width(ticks)) + "┬"
		times = Fit(times, column) + label
	}
	return ticks + strings.Repeat("─", columns-Width(ticks)), times
}
